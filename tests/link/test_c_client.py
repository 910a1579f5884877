"""The C library on its targets: the host under sanitizers, a simulated AVR, and Cortex-M."""

import random
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from firmware_bridge.c_controller import C_FOLDER, STRICT_FLAGS
from firmware_bridge.kit import export_kit
from firmware_bridge.testing.conformance import RULES, check_conformance
from tests.link.fuzz_pair import compare

HERE = Path(__file__).with_name("c")
STM32 = C_FOLDER / "examples" / "stm32"
VECTORS = f"-I{C_FOLDER.with_name('vectors')}"
SELF_TEST = (VECTORS, C_FOLDER / "examples" / "self_test.c", HERE / "self_test_main.c")
SANITIZERS = ("-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
AVR = ("-mmcu=atmega328p", "-Os")
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")


class SimulatedAvr:
    def __init__(self, process):
        self.process, self.now_s = process, 0.0

    def exchange(self, data):
        self.process.stdin.write(len(data).to_bytes(2, "little") + data)
        self.process.stdin.flush()
        self.now_s += 0.005
        size = self.process.stdout.read(2)
        assert size, "the simulated processor crashed"
        return self.process.stdout.read(int.from_bytes(size, "little")), self.now_s


@pytest.fixture(scope="module")
def on_avr(tool, need, run, tmp_path_factory):
    need(Path("/usr/include/simavr").is_dir(), "libsimavr-dev")
    simulator = tmp_path_factory.mktemp("simavr") / "simulator"
    run(tool("cc"), "-O2", HERE / "simulated_avr.c", "-lsimavr", "-o", simulator)

    @contextmanager
    def start(firmware):
        with subprocess.Popen([simulator, firmware], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield SimulatedAvr(process)

    return start


def compile_library(run, compiler, flags, folder):
    run(compiler, *STRICT_FLAGS, "-ffreestanding", *flags, "-c", *C_FOLDER.glob("*.c"), cwd=folder)
    return sorted(folder.glob("*.o"))


@pytest.mark.parametrize("target", ["cc -O2", "clang -O2", "avr-gcc -Os -mmcu=atmega328p"])
def test_the_library_needs_nothing_from_outside(tool, run, tmp_path, target):
    compiler, *flags = target.split()
    objects = compile_library(run, tool(compiler), [*flags, "-fno-stack-protector"], tmp_path)
    wanted = re.findall(r" U (\S+)", run(tool("avr-nm" if "avr" in compiler else "nm"), *objects))
    assert [name for name in wanted if not name.startswith("rv_")] == []  # no heap, stdio or floating point


def test_the_vectors_hold_under_sanitizers(build, run):
    run(build("cc", *SANITIZERS, *SELF_TEST))


def test_the_self_test_notices_a_wrong_client(build, altered_library):
    program = build("cc", *SELF_TEST, library=altered_library("if (age_ms >= decision->valid_ms)", "if (0)"))
    assert subprocess.run([program]).returncode == 11  # "delayed"


def test_a_short_fuzz_under_sanitizers_finds_nothing(build, run, tmp_path):
    fuzzer = build("clang", *SANITIZERS, "-fsanitize=fuzzer", VECTORS, HERE / "fuzz_client.c")
    run(fuzzer, "-seed=1", "-runs=10000", "-max_len=400", "-len_control=0", cwd=tmp_path)


def test_the_two_clients_never_differ(tool):
    tool("cc")
    rng = random.Random(0)
    for _ in range(100):
        # Mostly short steps, since long ones would leave every message stale.
        compare(
            bytes(byte for _ in range(60) for byte in (rng.randrange(rng.choice((36, 36, 256))), rng.randrange(40)))
        )


def test_the_vectors_hold_on_a_simulated_avr(build, on_avr):
    with on_avr(build("avr-gcc", *AVR, *SELF_TEST)) as avr:
        assert b"".join(avr.exchange(b"")[0] for _ in range(40)) == b"\0"


def test_it_takes_under_4_kb_of_flash_and_256_b_of_ram_on_an_atmega328p(tool, run, tmp_path):
    (tmp_path / "client.c").write_text('#include "rv_client.h"\nrv_client client = {0};\n')
    flags = [*AVR, "-fstack-usage", "-fno-common", "-Wno-missing-braces", "-Wno-missing-field-initializers"]
    objects = compile_library(run, tool("avr-gcc"), [*flags, f"-I{C_FOLDER}", "client.c"], tmp_path)
    text, data, bss = map(int, run("avr-size", "--totals", *objects).splitlines()[-1].split()[:3])
    usage = "".join(path.read_text() for path in tmp_path.glob("*.su"))
    frames = {name: int(size) for name, size in re.findall(r":(\w+)\t(\d+)\tstatic", usage)}
    run("avr-gcc", *AVR, "-nostartfiles", *objects, "-o", tmp_path / "library.elf")
    bodies = dict(
        re.findall(r"<(\w+)>:\n(.*?)(?:\n\n|$)", run("avr-objdump", "-d", tmp_path / "library.elf"), re.DOTALL)
    )

    def deepest(name):
        return frames[name] + max(map(deepest, set(re.findall(r"<(\w+)>", bodies[name])) & frames.keys()), default=0)

    stack = max(map(deepest, frames))
    print(f"flash {text + data} B, RAM {data + bss} B, and {stack} B of stack")
    assert text + data < 4096
    assert data + bss + stack < 256


@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m4"])
def test_the_stm32_example_builds_for_cortex_m(tool, run, tmp_path, core):
    flags = [f"-mcpu={core}", "-mthumb", "-Os", f"-I{C_FOLDER}", f"-I{STM32 / 'on_a_pc'}", STM32 / "vision_task.c"]
    objects = compile_library(run, tool("arm-none-eabi-gcc"), flags, tmp_path)
    wanted = re.findall(r" U (\S+)", run("arm-none-eabi-nm", *objects))
    assert {name.split("_")[0] for name in wanted} == {"rv", "HAL", "robot"}


def test_the_arduino_sketch_conforms_on_a_simulated_uno(tool, need, run, on_avr, tmp_path):
    need(ARDUINO.is_dir(), "arduino-core-avr")
    export_kit(tmp_path / "kit")
    sketch, core = tmp_path / "kit/c/examples/wire_robot", ARDUINO / "cores/arduino"
    flags = [*AVR, "-DF_CPU=16000000L", "-DDECIMAL_DIG=9", "-ffunction-sections", "-fdata-sections", f"-I{core}"]
    flags += [f"-I{ARDUINO}/variants/standard", f"-I{ARDUINO}/libraries/EEPROM/src"]
    in_c = [core / f"{name}.c" for name in ("wiring", "wiring_digital", "hooks")]
    in_cpp = [core / f"{name}.cpp" for name in ("main", "HardwareSerial", "HardwareSerial0", "Print", "abi")]
    run(tool("avr-gcc"), *flags, "-std=gnu11", "-c", *in_c, *sketch.glob("*.c"), cwd=tmp_path)
    run("avr-g++", *flags, "-std=gnu++11", "-fno-exceptions", "-include", "Arduino.h", "-c", *in_cpp,
        "-x", "c++", sketch / "wire_robot.ino", cwd=tmp_path)  # fmt: skip
    run("avr-gcc", *AVR, "-Wl,--gc-sections", *tmp_path.glob("*.o"), "-o", tmp_path / "sketch.elf")
    with on_avr(tmp_path / "sketch.elf") as uno:
        outcomes = list(check_conformance(uno, patience_s=1))
    assert [outcome.name for outcome in outcomes if outcome.passed] == list(RULES), outcomes
