"""Each format is written by its own library, and must give the verdicts of the same values."""

import json
import struct
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from clarifystl.logs import read_log
from tests.server.campaign.support import judged, verify, write
from tests.shared import shared_path

for library in ("asammdf", "can", "cantools", "h5py", "mcap", "pyulog", "rosbags", "scipy"):
    pytest.importorskip(library, reason="the extra `logs` is not installed")

# Two time bases. The brake comes at 2 s, and the lamp 0.35 s later; the speed peaks at 3 s.
FAST, SLOW = np.arange(500) / 100, np.arange(50) / 10 + 0.05
SPEED = np.where((FAST >= 3) & (FAST < 3.2), 130.0, 100.0)
BRAKE, LAMP = FAST >= 2, SLOW >= 2.3
START = 1_700_000_000
DBC = """VERSION ""
BS_:
BU_: A
BO_ 256 Motion: 8 A
 SG_ speed : 0|16@1+ (0.1,0) [0|300] "km/h" A
 SG_ brake : 16|1@1+ (1,0) [0|1] "" A
 SG_ gear : 17|2@1+ (1,0) [0|3] "" A
BO_ 512 Body: 1 A
 SG_ lamp : 0|1@1+ (1,0) [0|1] "" A
VAL_ 256 gear 0 "Park" 1 "Reverse" 2 "Drive" 3 "SNA" ;
"""


def mdf(path, version="4.10", **options):
    from asammdf import MDF, Signal

    gears = {"val_0": 0, "text_0": b"Park", "val_1": 2, "text_1": b"Drive"}
    with MDF(version=version) as file:
        file.header.start_time = datetime.fromtimestamp(START, UTC)
        speed = Signal(
            (SPEED * 10).astype("u2"),
            FAST,
            "km/h",
            "speed",
            conversion={"a": 0.1, "b": 0},
            **options,
        )
        gear = Signal(np.full(500, 2, "u1"), FAST, name="gear", conversion=gears)
        file.append([speed, Signal(BRAKE.astype("u1"), FAST, name="brake"), gear])
        file.append([Signal(LAMP.astype("u1"), SLOW, name="lamp")])
        file.save(path)


def frames():
    import can

    def frame(time, frame_id, data):
        return can.Message(START + time, frame_id, False, channel=0, data=data)

    motion = [
        frame(t, 256, struct.pack("<HB5x", int(v * 10), int(b) | 4))
        for t, v, b in zip(FAST, SPEED, BRAKE, strict=True)
    ]
    body = [frame(t, 512, bytes([int(on)])) for t, on in zip(SLOW, LAMP, strict=True)]
    return sorted(motion + body, key=lambda message: message.timestamp)


def can_log(path):
    import can

    with can.Logger(path) as logger:
        for message in frames():
            logger(message)


def mat(path):
    import scipy.io

    scipy.io.savemat(
        path,
        {
            "t": FAST,
            "speed": SPEED.astype("f4"),
            "brake": BRAKE,
            "body": {"time": SLOW, "lamp": LAMP},
        },
    )


def mat73(path):
    import h5py

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {
            "t": FAST,
            "speed": SPEED,
            "brake": BRAKE,
            "body/time": SLOW,
            "body/lamp": LAMP,
        }.items():
            file[name] = values[None].astype("u1" if values.dtype == bool else "f8")
            file[name].attrs["MATLAB_class"] = np.bytes_(
                "logical" if values.dtype == bool else "double"
            )
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def ulog(path):
    def message(kind, body):
        return struct.pack("<Hc", len(body), kind) + body

    parts = [b"ULog\x01\x12\x35\x01" + bytes(8)]
    parts += [
        message(b"F", b"motion:uint64_t timestamp;float speed;bool brake;"),
        message(b"F", b"body:uint64_t timestamp;bool lamp;"),
    ]
    parts += [message(b"A", b"\0\0\0motion"), message(b"A", b"\0\1\0body")]
    parts += [
        message(b"D", struct.pack("<HQf?", 0, round(t * 1e6), v, b))
        for t, v, b in zip(FAST, SPEED, BRAKE, strict=True)
    ]
    parts += [
        message(b"D", struct.pack("<HQ?", 1, round(t * 1e6), on))
        for t, on in zip(SLOW, LAMP, strict=True)
    ]
    Path(path).write_bytes(b"".join(parts))


def stamp(time):
    return START * 10**9 + round(time * 1e9)


def mcap_json(path):
    from mcap.writer import Writer

    with open(path, "wb") as file:
        writer = Writer(file)
        writer.start()
        motion, body = (writer.register_channel(topic, "json", 0) for topic in ("/motion", "/body"))
        messages = [
            (motion, t, {"wheels": {"speed": v}, "brake": bool(b)})
            for t, v, b in zip(FAST, SPEED, BRAKE, strict=True)
        ]
        for channel, time, data in messages + [
            (body, t, {"lamp": bool(on)}) for t, on in zip(SLOW, LAMP, strict=True)
        ]:
            writer.add_message(channel, stamp(time), json.dumps(data).encode(), stamp(time))
        writer.finish()


def bag(path, storage=None):
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.LATEST if storage else Stores.ROS1_NOETIC)
    encode = store.serialize_cdr if storage else store.serialize_ros1
    opened = (
        rosbag2.Writer(
            Path(path).with_suffix(""), version=9, storage_plugin=rosbag2.StoragePlugin[storage]
        )
        if storage
        else rosbag1.Writer(path)
    )
    with opened as writer:
        for topic, kind, times, values in [
            ("/car/speed", "Float32", FAST, SPEED),
            ("/brake", "Bool", FAST, BRAKE),
            ("/lamp", "Bool", SLOW, LAMP),
        ]:
            name = f"std_msgs/msg/{kind}"
            connection = writer.add_connection(topic, name, typestore=store)
            for time, value in zip(times, values.tolist(), strict=True):
                writer.write(connection, stamp(time), encode(store.types[name](value), name))


WRITERS = {
    "run.mf4": mdf,
    "run.mdf": lambda path: mdf(path, "3.30"),
    "run.blf": can_log,
    "run.asc": can_log,
    "run.log": can_log,
    "run.mat": mat,
    "v73.mat": mat73,
    "run.ulg": ulog,
    "run.mcap": mcap_json,
    "run.bag": bag,
    "sql/sql.db3": lambda _: bag("sql", "SQLITE3"),
    "ros2/ros2.mcap": lambda _: bag("ros2", "MCAP"),
}


@pytest.fixture(params=WRITERS)
def log(request):
    WRITERS[request.param](request.param)
    write("clarifystl.toml", 'logs.dbc = "bus.dbc"')
    write("bus.dbc", DBC)
    return Path(request.param)


def test_every_format_gives_the_same_violations(log):
    formulas = [
        "G(speed <= 120)",
        "G(rise(brake) -> F[0,0.2] lamp)",
        "G(speed <= 130)",
        "!lamp W brake",
    ]
    for trace in (log, "."):
        result = verify(formulas, "--trace", trace)
        assert (result.status, result.err, len(result.json["traces"])) == (1, "", 1)
        assert [found["violations"] for found in result.requirements] == [
            [{"start": 3, "end": 3.2, "late_by": None, "excess": 10}],
            [{"start": 2, "end": 2, "late_by": 0.15, "excess": None}],
            [],
            [],
        ]
        assert [found["verdict"] for found in result.requirements[2:]] == ["pass", "pass"]


@pytest.mark.parametrize("kept", [0.3, 0.62, 0.97])
def test_a_file_that_is_cut_short_says_so(log, kept):
    data = log.read_bytes()
    end = int(len(data) * kept)
    if log.suffix == ".log":  # cut at the end of a line, it is a shorter log
        end = data.index(b"#", end) + 2
    log.write_bytes(data[:end])
    result = verify("G(speed <= 200)", "--trace", log)
    assert (result.status, "cut short" in result.err, result.err.count("\n")) == (2, True, 1), (
        result.err
    )


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "asammdf", None)
    monkeypatch.delitem(sys.modules, "clarifystl.logs.mdf", raising=False)
    assert (
        'pip install ".[logs]"' in verify("G x < 1", "--trace", write("a.mf4", "MDF     4.10")).err
    )


@pytest.mark.parametrize("name", ["run.mf4", "run.mdf", "run.blf"])
def test_channels_keep_their_units_and_value_tables(name):
    WRITERS[name](name)
    options = (name, "--dbc", write("bus.dbc", DBC))
    assert judged("G(gear == drive & gear != 0)", *options)["verdict"] == "pass"
    assert "is compared with sport" in judged("G(gear != sport)", *options)["reason"]
    assert (
        judged("G(gear == ahead)", *options, settings='signals.gear.values = { ahead = "Drive" }')[
            "verdict"
        ]
        == "pass"
    )
    found = judged("G(speed <= 35)", *options, settings='signals.speed.unit = "m/s"')
    assert found["violations"][0]["excess"] == pytest.approx(130 / 3.6 - 35)
    assert "(22:13:23 UTC)" in found["reason"] or name != "run.mf4"


def test_only_the_channels_that_are_needed_are_loaded(monkeypatch):
    from asammdf import MDF

    mdf("run.mf4")
    asked, select = [], MDF.select
    monkeypatch.setattr(
        MDF, "select", lambda self, wanted, **k: asked.extend(wanted) or select(self, wanted, **k)
    )
    assert (judged("G(speed <= 200)", "run.mf4")["verdict"], len(asked)) == ("pass", 1)


def test_samples_that_are_marked_invalid_are_missing():
    mdf("run.mf4", invalidation_bits=FAST >= 2.5)
    assert judged("G(speed <= 120)", "run.mf4")["verdict"] == "inconclusive"


def candump(*lines):
    return (
        write("run.log", "".join(f"({START + time:.6f}) {frame}\n" for time, frame in lines)),
        "--dbc",
        write("bus.dbc", DBC),
    )


def test_a_message_that_stops_is_missing_while_the_bus_goes_on():
    lines = [(n / 10, "can0 200#01") for n in range(20)] + [
        (2 + n, "can0 7FF#00") for n in range(20)
    ]
    assert "“Body.lamp” is missing from 2 s to 21 s" in judged("G lamp", *candump(*lines))["reason"]


def test_one_id_on_two_buses_is_two_channels():
    log = candump((0, "can0 200#01"), (0.1, "can1 200#00"))
    assert (
        judged("G lamp", *log)["reason"].partition(";")[0]
        == "lamp matches the columns “can0.Body.lamp” and “can1.Body.lamp”"
    )
    assert (
        judged("G lamp", *log, settings='logs.channels.lamp = "can1.Body.lamp"')["verdict"]
        == "fail"
    )


def test_frames_need_their_database():
    can_log("run.blf")
    assert "--dbc FILE" in verify("G lamp", "--trace", "run.blf").err
    assert (
        "is not a valid CAN database"
        in verify("G lamp", "--trace", "run.blf", "--dbc", write("bad.dbc", "BO_ x")).err
    )


def test_asc_with_relative_times_and_a_short_header():
    frames = "".join(f"  0.500000 1  200  Rx   d 1 {byte}\n" for byte in ("00", "01", "01", "00"))
    write("run.asc", "date Mon Mar 4 10:00:00 2024\nbase hex  timestamps relative\n" + frames)
    found = judged("G lamp", "run.asc", "--dbc", write("bus.dbc", DBC))
    assert [violation["start"] for violation in found["violations"]] == [0.5, 2]
    assert "(10:00:00.5)" in found["reason"]


def test_a_simulink_structure_with_time():
    import scipy.io

    signals = np.array(
        [(SPEED, "speed"), (np.c_[SPEED, -SPEED], "wheel")], [("values", object), ("label", object)]
    )
    scipy.io.savemat("run.mat", {"yout": {"time": FAST, "signals": signals}})
    assert [column.header.text for column in read_log(Path("run.mat")).columns] == [
        "yout.speed",
        "yout.wheel[1]",
        "yout.wheel[2]",
    ]
    assert judged("G(wheel_2 >= -120)", "run.mat")["first_violation"] == 3


def with_a_matlab_object(path, variables):
    """SciPy cannot write one. It has flags, its name, type system and class, and a matrix."""
    import scipy.io

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def matrix(of_class, *parts):
        return element(14, element(6, struct.pack("<II", of_class, 0)) + b"".join(parts))

    ids = matrix(13, element(5, struct.pack("<ii", 1, 1)), element(1, b""), element(6, bytes(4)))
    names = (element(1, text) for text in (b"ts", b"MCOS", b"timeseries"))
    scipy.io.savemat(path, variables)
    Path(path).write_bytes(Path(path).read_bytes() + matrix(17, *names, ids))
    return path


@pytest.mark.parametrize("others", [{}, {"gains": SPEED}, {"t": FAST, "speed": SPEED}])
def test_a_matlab_object_is_named_and_the_vectors_beside_it_are_read(others):
    result = verify("G(speed <= 120)", "--trace", with_a_matlab_object("run.mat", others))
    told = result.err + result.out
    assert "not read: ts (timeseries). In MATLAB, save plain vectors" in told
    assert (result.status, '"fail"' in told) == ((1, True) if "t" in others else (2, False))


def test_protobuf_topics_are_named_with_what_to_do():
    from mcap.writer import Writer

    with open("run.mcap", "wb") as file:
        writer = Writer(file)
        writer.start()
        writer.add_message(writer.register_channel("/motion", "protobuf", 0), 1, b"\x08\x01", 1)
        writer.finish()
    told = verify("G(speed <= 120)", "--trace", "run.mcap").err
    assert "not read: /motion (protobuf). Only ROS 1, ROS 2 and JSON messages are read" in told


def assert_bounds(name, values, *log):
    """The greatest value, by the format's library, is the very limit between pass and fail."""
    top = float(max(values))
    slack = abs(top) * 1e-6 + 1e-9
    result = verify(
        [f"G({name} <= {top + slack:.12f})", f"G({name} <= {top - slack:.12f})"], "--trace", *log
    )
    assert [found["verdict"] for found in result.requirements] == ["pass", "fail"], (
        name,
        result.requirements[0]["reason"],
    )


def test_a_real_ulog():
    from pyulog import ULog

    path = shared_path("samples/pyulog/sample_log_small.ulg")
    log = ULog(str(path))
    assert_bounds(
        "battery_status_voltage_v", log.get_dataset("battery_status").data["voltage_v"], path
    )
    assert_bounds(
        "battery_status_1_voltage_v", log.get_dataset("battery_status", 1).data["voltage_v"], path
    )
    assert_bounds("gyro_rad_0", log.get_dataset("sensor_combined").data["gyro_rad[0]"], path)
    assert_bounds(
        "satellites_used", log.get_dataset("vehicle_gps_position").data["satellites_used"], path
    )


def test_a_real_mdf_of_raw_frames():
    from asammdf import MDF

    folder = shared_path("samples/canedge")
    path, dbc = folder / "00000001-63BEF5CD.MF4", folder / "gnss.dbc"
    with MDF(path) as file:
        decoded = file.extract_bus_logging({"CAN": [(dbc, 0)]})
    for name in ("Speed", "Altitude", "Satellites", "AccelerationZ", "Latitude"):
        assert_bounds(name, decoded.get(name).samples, path, "--dbc", dbc)


def test_a_real_ros_bag():
    folder = shared_path("samples/rosbag2")
    for path in (folder, folder / "talker.mcap"):
        assert_bounds("rosout_level", [20], path)


@pytest.mark.parametrize(
    ("name", "frame_id", "kind"),
    [("Logging.blf", 0x123, "BLFReader"), ("EngineDiagData.asc", 0x200, "ASCReader")],
)
def test_real_can_logs(name, frame_id, kind):
    import can

    path = shared_path(f"samples/ecubus/{name}")
    dbc = write(
        "bus.dbc",
        f'VERSION ""\nBS_:\nBU_: A\nBO_ {frame_id} M: 2 A\n SG_ first : 0|8@1+ (1,0) [0|0] "" A\n',
    )
    with getattr(can, kind)(path) as reader:
        values = [frame.data[0] for frame in reader if frame.arbitration_id == frame_id]
    write("clarifystl.toml", 'signals.first.max_gap = "10 s"')  # the BLF log has a real dropout
    assert_bounds("first", values, path, "--dbc", dbc)


def test_a_real_mat_file_without_a_time_says_so():
    (path,) = shared_path("samples/t-mats").glob("*.mat")
    assert "name one with --time" in verify("G x < 1", "--trace", path).err


def test_invalid_is_a_value_of_a_status_and_no_value_of_a_measurement():
    dbc = (
        DBC
        + 'BO_ 3 S: 2 A\n SG_ fix_valid : 0|1@1+ (1,0) [0|1] "" A\n SG_ status : 1|2@1+ (1,0) [0|3] "" A\n SG_ u : 8|8@1+ (1,0) [0|0] "V" A\n'
    )
    dbc += 'VAL_ 3 fix_valid 0 "Invalid" 1 "Valid" ;\nVAL_ 3 status 0 "Ok" 2 "Error" ;\nVAL_ 3 u 255 "Error" ;\n'
    log = candump(*((n / 10, "can0 003#04FF" if n == 9 else "can0 003#0105") for n in range(20)))
    write("bus.dbc", dbc)
    verdicts = [
        judged(formula, *log)["verdict"] for formula in ("G fix_valid", "G status != 2", "G u < 9")
    ]
    assert verdicts == ["fail", "fail", "pass"]


def test_a_scaled_channel_with_a_code_for_no_value():
    from asammdf import MDF, Signal

    conversion = {"val_0": 255, "text_0": b"SNA", "default_addr": {"a": 0.5, "b": 0}}
    with MDF() as file:
        file.append(
            [
                Signal(
                    np.where(FAST > 3, 255, 20).astype("u1"),
                    FAST,
                    "degC",
                    "x",
                    conversion=conversion,
                )
            ]
        )
        file.save("run.mf4")
    assert [judged(f"G x < {limit}", "run.mf4")["verdict"] for limit in (10, 11)] == [
        "fail",
        "inconclusive",
    ]
