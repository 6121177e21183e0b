"""The installed program, the Debian packages, and a user's project that finds or fetches the library."""

import os
import shutil
import subprocess
from pathlib import Path

from applications import features
from support import BUILD, ROOT, clgauge, measure


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_works_alone(program):
    assert "kernel/add/tuned/1024" in measure("--filter", "add/tuned/1024", program=program).rows
    assert "kernel/add/tuned/1024" in clgauge("tabulate", "result.json", program=program).stdout
    assert "<svg" in clgauge("report", "result.json", "--out", "-", program=program).stdout
    clgauge("capture", "--out", "captured", "--", *features("plain"), program=program)
    assert Path("captured/plain-256.toml").exists()
    # Neither kernels nor scripts can be coming from the checkout if the program does not know where that is.
    assert str(ROOT).encode() not in program.read_bytes()


def assert_consumer_works(*options):
    run("cmake", "-S", "user", "-B", "user/build", *options)
    run("cmake", "--build", "user/build", "--target", "prefix_sum", "--parallel", os.cpu_count())
    rows = measure("--sizes", 2000, program="user/build/prefix_sum").rows
    assert list(rows) == ["kernel/prefix_sum/plain/2000", "kernel/prefix_sum/tuned/2000"]


def test_an_installation_can_be_moved_and_found():
    run("cmake", "--install", BUILD, "--prefix", "first")
    prefix = Path("first").rename("moved here").resolve()
    assert_works_alone(prefix / "bin/clgauge")
    shutil.copytree(prefix / "share/doc/clgauge/examples/prefix_sum", "user")
    assert_consumer_works(f"-DCMAKE_PREFIX_PATH={prefix}")


def test_the_debian_packages():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
    (program,), (library,) = Path().glob("clgauge_*.deb"), Path().glob("libclgauge-dev_*.deb")
    depends = run("dpkg-deb", "--field", program, "Depends")
    assert all(name in depends for name in ["python3", "libbenchmark", "libopencl", "libspdlog", "libxxhash"])
    for package in program, library:
        run("dpkg-deb", "--extract", package, "root")
        run("apt-get", "install", "--simulate", package.resolve())
    assert_works_alone(Path("root/usr/bin/clgauge").resolve())
    assert list(Path("root/usr").rglob("clgauge-config.cmake"))


def test_fetch_content_from_a_git_url():
    for part in "bench", "cmake", "kernels", "lib", "scripts":
        shutil.copytree(ROOT / part, f"origin/{part}")
    shutil.copy(ROOT / "CMakeLists.txt", "origin")
    for command in (
        ["init", "-b", "main"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "all"],
    ):
        run("git", "-C", "origin", *command)
    shutil.copytree(ROOT / "examples/prefix_sum", "user")
    lists = Path("user/CMakeLists.txt")
    lists.write_text(
        lists.read_text().replace(
            "find_package(clgauge REQUIRED)",
            f"""include(FetchContent)
  FetchContent_Declare(clgauge GIT_REPOSITORY {Path("origin").resolve().as_uri()} GIT_TAG main)
  FetchContent_MakeAvailable(clgauge)""",
        )
    )
    assert_consumer_works()
