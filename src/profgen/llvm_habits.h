// All that --like-llvm changes: what llvm-profgen 22 does wrongly, and what equal output on our comparisons needs.
#ifndef MP_PROFGEN_LLVM_HABITS_H
#define MP_PROFGEN_LLVM_HABITS_H

enum mp_llvm_habit {
	MP_LLVM_IGNORES_PERIODS = 1 << 0,
	MP_LLVM_DROPS_PROLOGUES = 1 << 1,        // whole samples; from text, even when call stacks are ignored
	MP_LLVM_DROPS_UNKNOWN_CALLERS = 1 << 2,  // by lines, all that ran below a caller with no debug information
	MP_LLVM_MISSES_ENTRIES = 1 << 3,         // of a function in several parts, unless its symbol has its DWARF name
	MP_LLVM_SPLITS_HEADS = 1 << 4,           // from their bodies, in contexts by lines
	MP_LLVM_UNDERCOUNTS_CALLS = 1 << 5,      // an inlinee's line may count less than the calls made from it
	MP_LLVM_CREDITS_DISCARDED_CODE = 1 << 6, // with the calls from other binaries
	MP_LLVM_COUNTS_LOCK_PREFIXES = 1 << 7,   // as instructions
	MP_LLVM_TRUSTS_SHORT_NAMES = 1 << 8,     // where DWARF has no linkage names
	MP_LLVM_MISJUDGES_SIZES = 1 << 9,        // of inlinees, for the pre-inliner
	MP_LLVM_LOSES_RECURSION = 1 << 10,       // counts that the pre-inliner moves within one function's contexts
	MP_LLVM_MISREADS_GCC = 1 << 11,          // its discriminators, and the first lines of its lambdas
};

/** A set of them. */
typedef unsigned mp_llvm_habits;

#define MP_ALL_LLVM_HABITS (~(mp_llvm_habits)0)

#endif
