"""The Spark job, run in local mode and bound to loopback. `make check-spark` runs this; `make check` does not."""
import os
from pathlib import Path

from support import MPCONV, ROOT, run
from support.fleet import make_fleet, make_unreliable_mpconv, tasks_lost

SETTINGS = ["spark.driver.bindAddress=127.0.0.1", "spark.driver.host=127.0.0.1", "spark.ui.enabled=false"]


def submit(*args, **options):
    """Two cores, and three attempts at each task."""
    settings = [word for setting in SETTINGS for word in ("--conf", setting)]
    environment = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    return run("spark-submit", "--master", "local[2,3]", *settings, ROOT / "fleet" / "spark_merge.py", *args,
               "--binary", Path("bin").resolve(), env=environment, timeout=600, **options)


def test_a_tree_with_retried_tasks_gives_the_bytes_of_one_merge():
    expected = make_fleet()
    submit("--partitions", 9, "--mpconv", make_unreliable_mpconv(), "list", "total")
    assert Path("total").read_bytes() == expected
    assert tasks_lost() == 2


def test_more_partitions_than_inputs():
    expected = make_fleet()
    submit("--partitions", 24, "--mpconv", MPCONV, "list", "total")
    assert Path("total").read_bytes() == expected


def test_a_damaged_input_fails_the_job_by_name():
    make_fleet()
    Path("runs/last-week").write_bytes(b"")
    done = submit("--mpconv", MPCONV, "list", "total", status=1)
    assert "last-week: error: the file is empty" in done.out + done.err
    assert not Path("total").exists()


def test_an_option_that_would_act_on_each_partition_is_refused():
    make_fleet()
    done = submit("list", "total", "--plain", status=2)
    assert "give it to a last 'mpconv merge'" in done.out + done.err
