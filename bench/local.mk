# With its slash, so that it is the folder and not the target.
EXTRA_DIST += bench/

# BENCH_FLAGS takes the options of bench/run, such as --only yaml --runs 1.
.PHONY: bench
bench: mpconv
	$(srcdir)/scripts/setup bench
	$(srcdir)/bench/run --mpconv mpconv --cache workloads $(BENCH_FLAGS)
