fleetdir = $(pkgdatadir)/fleet
dist_fleet_SCRIPTS = fleet/tree-merge
dist_fleet_DATA = fleet/spark_merge.py

# Apart from `make check`, because it needs Java and PySpark, with spark-submit on PATH.
.PHONY: check-spark
check-spark: mpconv
	MPCONV='$(abs_builddir)/mpconv' MPCONV_NEVER_SKIP=1 PYTHONDONTWRITEBYTECODE=1 \
		$(PYTEST) -q -p no:cacheprovider $(srcdir)/tests/e2e/heap/check_spark.py
