// Counts the device's allocations, and makes a chosen one fail.
#pragma once

namespace testing {

/// Those that have been made and not yet freed.
int live_allocations();

/// The allocation after the next `successes` finds no memory. A negative count lets them all succeed.
void fail_allocation_after(int successes);

/// What is left of those successes. It is negative once the allocation has failed.
int allocations_before_failure();

}  // namespace testing
