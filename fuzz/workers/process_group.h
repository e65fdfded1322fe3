// A worker leads a process group, so that whatever a target starts ends with it.
#pragma once

#include <sys/types.h>

namespace sf::runner {

/// In a child that has just been forked. The group is killed when `parent` ends, however that ends.
void lead_process_group(pid_t parent);

/// Kills the groups and sessions that the members of a group have started, and theirs in turn.
void kill_groups_started_by(pid_t leader);

}  // namespace sf::runner
