EXTRA_DIST += \
	bench/diff_jobs.py \
	bench/harness.py \
	bench/large_jobs.py \
	bench/page_actions.js \
	bench/page_jobs.py \
	bench/profgen_jobs.py \
	bench/raw_jobs.py \
	bench/rebase_jobs.py \
	bench/report_jobs.py \
	bench/run \
	bench/sample_jobs.py \
	bench/workloads \
	bench/worth_jobs.py \
	bench/yaml_jobs.py

# BENCH_FLAGS takes the options of bench/run, such as --only yaml --runs 1.
.PHONY: bench
bench: mpconv
	$(srcdir)/scripts/setup bench
	$(srcdir)/bench/run --mpconv mpconv --cache workloads $(BENCH_FLAGS)
