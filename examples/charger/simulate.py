"""Writes the made-up runs, as candump would log them."""

import struct
from pathlib import Path

START = 1_772_442_000  # 2026-03-02 09:00 UTC
STEPS, STEP = 200, 0.1


def frames(ambient, fan_delay, silent=range(0)):
    """The plug is in from 2 s to 17 s. `silent` are the steps in which the pack sends nothing."""
    temperature, voltage, hot_since = ambient, 380.0, None
    for step in range(STEPS):
        time, plugged, charging = step * STEP, 20 <= step < 170, 25 <= step < 172
        if hot_since is None and round(temperature, 1) > 45:
            hot_since = time
        fan = hot_since is not None and time >= hot_since + fan_delay
        temperature += 0.2 * charging - 0.25 * (fan and temperature > 40)
        voltage += 0.18 * charging
        if step not in silent:
            pack = struct.pack("<HH", round(voltage * 10), round((temperature + 40) * 10))
            yield time, 0x100, pack
        states = plugged | fan << 1 | charging << 2
        yield time + 0.002, 0x200, struct.pack("<HBH", 320 * charging, states, 5000)


RUNS = {
    "1-mild": frames(ambient=25, fan_delay=0.5),
    "2-hot-slow-fan": frames(ambient=40, fan_delay=2.6),
    "3-loose-connector": frames(ambient=10, fan_delay=0.5, silent=range(140, 165)),
}

if __name__ == "__main__":
    folder = Path(__file__).with_name("runs")
    folder.mkdir(exist_ok=True)
    for hour, (name, run) in enumerate(RUNS.items()):
        begun = START + 3600 * hour
        lines = (f"({begun + t:.6f}) can0 {n:03X}#{data.hex().upper()}\n" for t, n, data in run)
        (folder / f"{name}.log").write_text("".join(lines), newline="\n")
