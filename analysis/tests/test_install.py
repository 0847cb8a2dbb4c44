"""Away from the checkout, the installed program runs a shipped study and the installed package plots it."""

import shutil
import subprocess
import sys

import harness
import pytest

pytestmark = pytest.mark.heavy

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
PLOT = """
import albatross
results = albatross.open("active-learning-bias.h5")
ax = albatross.plots.risk(results.sel(condition=results.model == "linear"))
ax.figure.savefig("risk.png")
print(albatross.__file__, *ax.get_legend_handles_labels()[1], sep="\\n")
"""


def run(*command, cwd, **environment):
    result = subprocess.run(
        list(map(str, command)), cwd=cwd, env=harness.environment(**environment), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as it is now, committed to a new repository; the checkout itself may be no repository."""
    folder = tmp_path / "repository"
    git = ["git", f"--git-dir={folder / '.git'}", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", "init", "--quiet", folder, cwd=tmp_path)
    run(*git, f"--work-tree={harness.ROOT}", "add", "--all", cwd=harness.ROOT)
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Snapshot", cwd=folder)
    run(*git, "reset", "--quiet", "--hard", cwd=folder)
    return folder


def install_program(source, prefix):
    options = ["--buildtype=plain", "-Ddebug=false", "-Dwarning_level=0", f"--prefix={prefix}"]
    run("meson", "setup", "build", *options, cwd=source)
    run("meson", "compile", "-C", "build", "./albatross:executable", "./albatross:shared_library", cwd=source)
    run("meson", "install", "-C", "build", "--no-rebuild", cwd=source)


def install_package(requirement, folder):
    run(*PIP, "install", *OFFLINE, "--target", folder, requirement, cwd=folder.parent)
    assert (folder / "albatross" / "py.typed").exists()


def run_and_plot(prefix, package, folder):
    folder.mkdir()
    study = prefix / "share" / "albatross" / "studies" / "active-learning-bias.yaml"
    options = ["--experiments", 3, "--set", "inference=exact", "--set", "steps=10", "--set", "record=[risk, best_risk]"]
    run(prefix / "bin" / "albatross", "run", study, *options, cwd=folder)
    origin, *legend = run(sys.executable, "-c", PLOT, cwd=folder, PYTHONPATH=package, MPLBACKEND="agg").splitlines()
    assert origin.startswith(str(package))
    assert legend == ["linear-adaptive (n = 3)", "linear-random (n = 3)", "best fit θ*"]
    assert (folder / "risk.png").read_bytes().startswith(b"\x89PNG")


def test_from_a_release_archive_as_a_folder_and_as_a_wheel(repository, tmp_path):
    run("meson", "setup", "build", cwd=repository)
    run("meson", "dist", "-C", "build", "--no-tests", "--formats", "gztar", cwd=repository)
    [archive] = (repository / "build" / "meson-dist").glob("*.tar.gz")
    shutil.unpack_archive(archive, tmp_path)
    source, prefix = tmp_path / archive.name.removesuffix(".tar.gz"), tmp_path / "prefix"
    install_program(source, prefix)
    install_package(source / "analysis", tmp_path / "from-folder")
    run(*PIP, "wheel", *OFFLINE, source / "analysis", cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    install_package(wheel, tmp_path / "from-wheel")
    shutil.rmtree(source)
    shutil.rmtree(repository)

    assert wheel.name.split("-")[1] == source.name.split("-")[1], "the package and the program have one version"
    run_and_plot(prefix, tmp_path / "from-folder", tmp_path / "work")
    report = tmp_path / "from-wheel" / "bin" / "albatross-report"
    page = run(report, "active-learning-bias.h5", cwd=tmp_path / "work", PYTHONPATH=tmp_path / "from-wheel").strip()
    assert "<img" in (tmp_path / "work" / page).read_text()


def test_from_a_git_url(repository, tmp_path):
    source, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", "--quiet", repository.as_uri(), source, cwd=tmp_path)
    install_program(source, prefix)
    install_package(f"git+{repository.as_uri()}#subdirectory=analysis", tmp_path / "from-url")
    shutil.rmtree(source)
    shutil.rmtree(repository)
    run_and_plot(prefix, tmp_path / "from-url", tmp_path / "work")
