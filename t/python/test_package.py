import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import canopy


def test_the_stubs_agree_with_the_compiled_module():
    # pybind11's metaclass and the signatures of its functions cannot be told in a stub.
    classes = "Ask|Engine|EngineOptions|JobFacts|Outcome|Ranking|Replay|Scheduler"
    Path("allowed").write_text(rf"canopy\._core\.({classes})(\.__init__)?")
    check = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "canopy._core", "--allowlist", "allowed"],
        capture_output=True, text=True)

    assert check.returncode == 0, check.stdout + check.stderr


def test_everything_public_has_a_docstring():
    public = {name: getattr(canopy, name) for name in canopy.__all__}
    members = {f"{owner}.{name}": member
               for owner, value in public.items() if inspect.isclass(value)
               for name, member in vars(value).items()
               if not name.startswith("_") and member is not None}

    assert "Engine.match" in members
    assert [name for name, value in (public | members).items() if not value.__doc__] == []


def test_the_examples_of_the_manual_run():
    # A blank line ends an example's output, as the fence of its block must.
    page = Path("docs/python.md").read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", "docs/python.md", 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)

    assert result.failed == 0 and result.attempted > 0
