#pragma once

namespace ptxvk::reference {

struct Launch;

/// Runs the blocks in turn. A later one starts early only while all the earlier ones spin.
void runGrid(Launch& launch);

}  // namespace ptxvk::reference
