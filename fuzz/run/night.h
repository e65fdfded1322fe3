// A night is one run on each device, of which the folder's record says how far each has come.
#pragma once

#include "fuzz/run/folder.h"
#include "fuzz/run/run.h"

namespace sf::runner {

/// The folder's own record, if the same command left it unfinished in the last hours. Otherwise
/// `planned`, with an `incomplete` result for each search, and the date if it has no name.
RunRecord begin_or_resume(RunRecord planned, const Folder& folder);

/// The devices that are left share the time that is left, by their properties and speeds.
double seconds_for(const DeviceWork& work, const RunRecord& night, Seconds time);

/// Does what the folder's record says is left on `options.settings.device`, and keeps that record
/// current, so that a kill loses a few seconds at most. The caller holds the folder's lock.
void run_night_on_device(Properties properties, RunOptions options, Listener& listener);

}  // namespace sf::runner
