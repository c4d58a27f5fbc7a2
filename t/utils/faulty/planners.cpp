// The linker calls this in place of Timeline::subtract, which gives a resource-query with
// a real fault for --verify to find: a cancelled job stays in the totals.
extern "C" void forget_to_release() {}
