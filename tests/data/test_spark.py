import shutil
import sys

import polars as pl
import pytest

from askcause.data import open_table


def test_spark_counts_the_rows_that_polars_does(sample, counted, tmp_path, monkeypatch):
    sql = pytest.importorskip("pyspark.sql", reason="pyspark is not installed")
    if shutil.which("java") is None:
        pytest.skip("Spark needs Java, which is not on the path")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    frame = sample.with_columns(w=pl.int_range(pl.len()) % 7 / 3).rename({"age": "age.years"})
    frame.write_parquet(tmp_path / "table.parquet")
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # halves the start-up
    }
    with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        data = spark.read.parquet(str(tmp_path / "table.parquet"))
        options = {"names": frame.columns[1:-1], "weights": "w", "cluster": "Région"}
        assert counted(data, **options) == counted(frame, **options)
        assert open_table(data, None).original().equals(frame)
