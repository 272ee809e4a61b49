#!/usr/bin/env python3
"""Builds toolfold for one target, and packs it as a wheel, as npm packages and as an archive.

Needs Python 3.11, npm, Rust with that target, and `pip install -r packaging/requirements.txt`.
"""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DOCUMENTS = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]

# Each target's system and processor, as Node.js names them.
TARGETS = {
    "x86_64-unknown-linux-musl": ("linux", "x64"),
    "aarch64-unknown-linux-musl": ("linux", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-pc-windows-msvc": ("win32", "x64"),
}


def run(program: str, *arguments: str | Path, folder: Path = ROOT) -> None:
    found = shutil.which(program) or sys.exit(f"{program} is not on the PATH\n\n{__doc__}")
    if subprocess.run([found, *arguments], cwd=folder, check=False).returncode:
        sys.exit(f"{program} failed")


def own_target() -> str | None:
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}
    own = (sys.platform, processor.get(platform.machine().lower()))
    return next((target for target, names in TARGETS.items() if names == own), None)


def build_wheel(target: str, dev: bool, folder: Path) -> Path:
    if dev:
        # As `cargo build` has it, so that nothing is compiled again.
        flags = ["--profile", "dev", "--features", "toolfold-runtime/default"]
        flags += ["--compatibility", "linux", "--auditwheel", "skip", "--compression-level", "1"]
    else:
        flags = ["--profile", "release", "--target", target]
    if not dev and target.endswith("-musl"):
        # The binary is static, so one wheel suits glibc and musl. Zig compiles its C for musl.
        flags += ["--zig", "--compatibility", "manylinux_2_17", "musllinux_1_1"]
    run("maturin", "build", "--locked", "--out", folder, *flags)
    return next(folder.glob("*.whl"))


def take_binary(wheel: Path, folder: Path) -> Path:
    """The other packages get their binary from the wheel."""
    with zipfile.ZipFile(wheel) as contents:
        member = next(name for name in contents.namelist() if ".data/scripts/" in name)
        binary = folder / Path(member).name
        binary.write_bytes(contents.read(member))
    binary.chmod(0o755)
    return binary


def stage(folder: Path, program: Path) -> Path:
    folder.mkdir()
    for file in [program, *(ROOT / name for name in DOCUMENTS)]:
        shutil.copy(file, folder)
    return folder


def pack_npm(manifest: dict[str, Any], program: Path, work: Path, out: Path) -> None:
    folder = stage(work / f"npm-{manifest['name']}", program)
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    run("npm", "pack", "--silent", "--pack-destination", out, folder=folder)


def build(target: str, dev: bool, out: Path, work: Path) -> None:
    cargo = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))
    version = cargo["workspace"]["package"]["version"]
    about = {
        "version": version,
        "description": cargo["package"]["description"],
        "license": cargo["workspace"]["package"]["license"],
    }
    wheel = build_wheel(target, dev, work)
    binary = take_binary(wheel, work)
    shutil.copy(wheel, out)
    if dev and sys.platform == "linux":
        # Symbols are half of a debug build, and each package would take twice as long to pack.
        run("strip", binary)

    system, processor = TARGETS[target]
    native = {"name": f"toolfold-{system}-{processor}", **about, "os": [system], "cpu": [processor]}
    pack_npm({**native, "preferUnplugged": True}, binary, work, out)
    launcher = {
        "name": "toolfold",
        **about,
        "bin": {"toolfold": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"toolfold-{os}-{cpu}": version for os, cpu in TARGETS.values()},
    }
    pack_npm(launcher, ROOT / "packaging" / "launcher.js", work, out)

    name = f"toolfold-{version}-{'dev' if dev else target}"
    stage(work / name, binary)
    shutil.make_archive(str(out / name), "zip" if system == "win32" else "gztar", work, name)
    print(f"The binary has {binary.stat().st_size / 1e6:.1f} MB. The packages are in {out}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--target", choices=TARGETS, help="default: this machine's")
    kind.add_argument("--dev", action="store_true", help="pack the debug build, to test packages")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "packages")
    args = parser.parse_args()
    target = args.target or own_target() or parser.error("name a --target")
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        build(target, args.dev, args.out.resolve(), Path(work))


if __name__ == "__main__":
    main()
