// What a night runs before it searches: the corpus, and the findings of earlier nights.
#pragma once

#include "fuzz/cli/turns.h"
#include "fuzz/nightly/ledger.h"

namespace sf::nightly {

/// This shard's share of the cases that the lane's properties have.
void replay_corpus(cli::Session& session, const runner::Corpus& corpus, const cli::Shard& shard,
                   Ledger& ledger);

/// The lane's findings in the folder that still fail, whichever shard now has their properties. The
/// others get a result, and those that are fixed move to `retired`.
runner::Corpus unfixed_findings(cli::Session& session, const record::Folder& folder,
                                Ledger& ledger);

/// Makes it one of the search's findings again. A file that was not shrunk goes once it is.
void take_up_finding(runner::Search& search, const runner::CaseFile& file, Ledger& ledger);

}  // namespace sf::nightly
