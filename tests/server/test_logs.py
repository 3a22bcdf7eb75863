import math
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import numpy as np
import pytest

from clarifystl.logs import ColumnError, LogError, Reading, log_from_columns, read_log
from clarifystl.logs.headers import parse_header


@pytest.fixture
def saved(tmp_path):
    def read(content, encoding="utf-8", **options):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return read_log(path, Reading(**options))

    return read


def seconds(log):
    return [log.start + (int(tick) - int(log.ticks[0])) * log.tick for tick in log.ticks]


def column(log, stem):
    return next(c for c in log.columns if c.header.stem == stem)


@pytest.mark.parametrize(
    "content",
    [
        "time,temp [°C]\n0,20.5\n0.1,-1234.5\n0.3,\n",
        "\ufeffTime (s),temp (°C)\r\n0,20.5\r\n0.1,-1234.5\r\n0.3\r\n",
        "time,temp [°C]\r0,20.5\r0.1,-1234.5\r0.3,NaN",
        "Zeit [ms];temp [°C]\n0;20,5\n100;-1.234,5\n300;\n",
        "sep=;\ntime_ms;temp in °C;;\n0;20,5;;\n100;−1 234,5;;\n300;#N/A;;\n;;;\n",
        'time,temp / °C\n"0","20,5"\n"0,1","-1234,5"\n"0,3",""\n',
        'time,temp\n0,20.5 °C\n0.1,"-1,234.5 °C"\n0.3,-\n',
        "Bench 4\nTime,10:15:00\n\ntime\ttemp\ns\t°C\n0\t2.05e1\n0.1\t-1234.5\n0.3\t\n",
        "# logger v2, rev 7\n# t, temp [°C]\n0, 20.5\n# paused\n0.1, -1234.5\n0.3, \nEnd of log\n",
        "  time   temp[°C]\n  0.0    20.5\n  0.1  -1234.5\n  0.3  -1234.5\n",
        ",T,temp [°C],time\n0,9,20.5,0\n1,8,-1234.5,0.1\n,T,temp [°C],time\n2,7,,0.30000000000000004\n",
        "timestamp,temp [°C]\n2024-03-05T10:00:00Z,20.5\n2024-03-05T10:00:00.1Z,-1234.5\n2024-03-05T10:00:00.3Z,\n",
        "when,temp [°C]\n2024-10-27 02:59:59.9+02:00,20.5\n2024-10-27 02:00:00+01:00,-1234.5\n2024-10-27 02:00:00.2+01:00,\n",
        "Date;Time;temp [°C]\n31.12.2023;23:59:59,9;20,5\n01.01.2024;00:00:00;-1234,5\n01.01.2024;00:00:00,2;\n",
        "time,temp [°C]\n1/2/2024 11:59:59.9 AM,20.5\n1/2/2024 12:00:00 PM,-1234.5\n1/2/2024 12:00:00.2 PM,\n",
        "time,temp [°C]\n23:59:59.9,20.5\n00:00:00,-1234.5\n00:00:00.2,\n",
        "time,temp [°C]\n05-Mar-2024 10:00:00,20.5\n05-Mar-2024 10:00:00.1,-1234.5\n05-Mar-2024 10:00:00.3,\n",
        "time,temp [°C]\n59:59.0,20.5\n59:59.1,-1234.5\n59:59.3,\n",
    ],
)
def test_one_log_however_it_is_saved(saved, content):
    log = saved(content)
    temp = column(log, "temp")
    assert seconds(log) == [0, Fraction("0.1"), Fraction("0.3")]
    assert temp.numbers()[:2].tolist() == [20.5, -1234.5]
    assert np.isnan(temp.numbers()[2]) or content.endswith("-1234.5\n")
    assert (temp.header.unit or temp.content.unit) == "°C"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252", "utf-8-sig"])
def test_encodings(saved, encoding):
    assert column(saved("time,temp [°C]\n0,1\n1,2\n", encoding), "temp").header.unit == "°C"


@pytest.mark.parametrize(
    ("first", "second", "step"),
    [
        ("1700000000.1", "1700000000.3", "0.2"),
        ("1700000000100", "1700000000300", "0.2"),
        ("1700000000100000001", "1700000000100000002", "1e-9"),
    ],
)
def test_time_since_1970_keeps_its_last_digit(saved, first, second, step):
    start, end = seconds(saved(f"timestamp,x\n{first},1\n{second},2\n"))
    assert (int(start), end - start) == (1_700_000_000, Fraction(step))


def test_the_time_column_and_its_unit_can_be_named(saved):
    assert seconds(saved("x,Clk\n5,0\n6,250\n", time="clk", time_unit="ms")) == [0, 0.25]
    assert seconds(saved("time,x\n10:15,0\n10:16,1\n", time_unit="h")) == [0, 60]
    days = "time,x\n45356.4166666667,0\n45356.4166782407,1\n"
    assert seconds(saved(days, time_unit="day")) == [0, 1]


def test_what_was_assumed_is_noted(saved):
    assert "is read in s" in saved("time,x\n0,1\n100,2\n").notes[0]
    assert saved("time,x\n0,1\n", usual_time_unit="ms").notes == ("“time” is read in ms.",)
    assert "first in line 4" in saved("time [s],x\n0,1\n1,2\n1,3\n").notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("time,x\n", "no rows"),
        ("0,1\n1,2\n", "no header"),
        ("sample,x\n0,1\n1,2\n", r"\(sample, x\) is called time; name one with --time"),
        ("time,x\n0,1\n\n2,1\n1.5,1\n", "line 5: time runs backwards, by 0.5 s from line 4"),
        ("time,x\n0,1\n,2\n", "line 3 has no time"),
        ("time,x\n0,1\nsoon,2\n", "line 3: “soon” is not a time"),
        ("time,x\n0,1\nrestart\n1,2\n", "line 3: “restart” is not a time"),
        ("time,x\n0,1\n0,5,1,5\n", "line 3 has 4 cells, but the header has 2"),
        ('time,x\n0,1\n1,"2\n2,3\n3,4\n', "line 3: a quotation mark is not closed"),
        ("time [furlong],x\n0,1\n", "not a unit of time"),
        ("time,x\n10:15,0\n10:16,1\n", "hours or with minutes"),
        ("time,x\n01/02/2024 10:00,0\n02/02/2024 10:00,1\n", "day or its month first"),
        ("time,x\n2024-02-30 10:00:00,0\n", "line 2: “2024-02-30” is not a date"),
        ("time,x\n45356.4166666667,0\n45356.4166782407,1\n", "spreadsheet's date or seconds"),
        (b"time,x\n0,1\n1,\0\0\0", "line 3 has a NUL byte"),
        (b"PK\3\4....", "save the log as CSV"),
    ],
)
def test_a_log_that_cannot_be_read_says_where_and_why(saved, content, message):
    with pytest.raises(LogError, match=message):
        saved(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("time;x\n0;1,234\n1;2,5\n", 1.234),
        ("time;x;y\n" + "0;1,234;1\n" * 999 + "1;1;0,5\n", 1.234),
        ("time;x\n0,5;1.234\n", 1234),
        ("time;x\n0.5;1.234\n", 1.234),
        ('time,x\n0.5,"1,234"\n', 1234),
        ("time,x\n0,0x1F\n", 31),
    ],
)
def test_the_rest_of_the_file_settles_a_doubtful_number(saved, content, expected):
    assert column(saved(content), "x").numbers()[0] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (['"1,234"'], "decimals or thousands"),
        (["1.5", '"2,5"'], "mixes decimal points and decimal commas"),
        (["1 ms", "2 s"], "mixes the units ms and s"),
        (["7", "#DIV/0!", "8"], "“#DIV/0!” in line 3, which is not a number"),
    ],
)
def test_a_bad_column_spoils_only_itself(saved, cells, message):
    log = saved("time,x,y\n" + "".join(f"{n},{cell},4\n" for n, cell in enumerate(cells)))
    assert column(log, "y").numbers()[0] == 4
    with pytest.raises(ColumnError, match=message):
        column(log, "x").numbers()


def test_flags_in_any_spelling(saved):
    cells = ["", "TRUE", "off", "", "On", "0", "1", "falsch"]
    log = saved("time,a\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells)))
    np.testing.assert_equal(column(log, "a").numbers(), [math.nan, 1, 0, math.nan, 1, 0, 1, 0])


@pytest.mark.parametrize(
    ("text", "stem", "unit"),
    [
        ("speed (km/h)", "speed", "km/h"),
        ("speed_km_h", "speed", "km/h"),
        ("speed, km/h", "speed", "km/h"),
        ("timeMs", "time", "ms"),
        ("voltage_V", "voltage", "V"),
        ("ratio [-]", "ratio", None),
        ("wheel[2]", "wheel[2]", None),
        ("phase_a", "phase_a", None),
    ],
)
def test_units_in_headers(text, stem, unit):
    assert parse_header(text)[1:3] == (stem, unit)


def test_a_log_longer_than_one_batch(saved):
    log = saved("time,x\n" + "".join(f"{n / 100},{n}\n" for n in range(10_000)))
    assert column(log, "x").numbers().tolist() == list(range(10_000))
    assert log.end == Fraction("99.99")


def test_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow", reason="the parquet extra is not installed")
    parquet = pytest.importorskip("pyarrow.parquet")
    start = datetime(2024, 3, 5, tzinfo=UTC)
    table = pyarrow.table(
        {
            "logged": [start + timedelta(milliseconds=n) for n in (0, 100, 300)],
            "x": pyarrow.array([0.1, None, 0.3], pyarrow.float32()),
            "on": [True, None, False],
            "mode": pyarrow.array(["idle", None, "run"]).dictionary_encode(),
        }
    )
    with_unit = table.schema.set(1, table.schema.field("x").with_metadata({"unit": "V"}))
    path = tmp_path / "log.parquet"
    parquet.write_table(table.cast(with_unit), path)
    log = read_log(path)
    assert seconds(log) == [0, Fraction("0.1"), Fraction("0.3")]
    assert column(log, "x").header.unit == "V"
    np.testing.assert_equal(column(log, "x").numbers(), [0.1, math.nan, 0.3])
    np.testing.assert_equal(column(log, "on").numbers(), [1, math.nan, 0])
    assert column(log, "mode").content.labels == ("idle", "run")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(LogError, match="damaged Parquet"):
        read_log(path)


def test_a_data_frame_may_keep_its_time_in_its_index():
    pandas = pytest.importorskip("pandas", reason="pandas is not installed")
    index = pandas.date_range("2024-03-05", periods=3, freq="250ms", tz="UTC")
    frame = pandas.DataFrame({"on": pandas.array([True, None, False], dtype="boolean")}, index)
    log = log_from_columns(frame)
    assert (seconds(log), column(log, "on").numbers()[::2].tolist()) == ([0, 0.25, 0.5], [1, 0])


def test_columns_of_unequal_length():
    with pytest.raises(LogError, match="“x” does not have one value for each row"):
        log_from_columns({"time": [0, 1], "x": [1]})
