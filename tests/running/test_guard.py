"""No build or run changes a file outside its scratch copy, and each sees what it wrote."""

import os
import shlex
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from portcast.errors import InputError
from portcast.running import processes, tree_copy
from portcast.running.runs import PRINTED, run_program
from portcast.running.scratch import scratch_for

RAW_WRITE = """#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    return write(syscall(SYS_openat, AT_FDCWD, words[1], O_WRONLY | O_TRUNC), "new\\n", 4) != 4;
}
"""
# Each call is a little deeper than any before it, so one is made just above the stack's lowest page.
DEEP_WRITES = """#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>
int main(int count, char **words) {
    close(open(words[1], O_WRONLY));
    for (int i = 0; i < 300; i++) {
        *(volatile char *)alloca(i ? 2 * 4096 + 16 : 1 << 20) = 0;
        const int file = open(words[1], O_WRONLY);
        if (file < 0 || close(file))
            return 1;
    }
}
"""


def snapshot(folder):
    return {
        path: (status.st_mode, status.st_ctime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
        if (status := path.lstat())
    }


@pytest.fixture
def home(tmp_path):
    for name in ("my tree/sub", "data/deep", "data/empty"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("data/a", "data/deep/b", "my tree/small"):
        (tmp_path / name).write_text("old\n")
    (tmp_path / "my tree/large").write_text("x" * (tree_copy.LARGEST_COPIED_DATA_BYTES + 1))
    (tmp_path / "my tree/raw.c").write_text(RAW_WRITE)
    (tmp_path / "my tree/dangling").symlink_to("../data/made")
    (tmp_path / "data/back").symlink_to(tmp_path / "my tree")
    return tmp_path


def run(scratch, script, **options):
    tapes = scratch.folder / "tapes"
    return run_program(scratch, scratch.unbuilt, ["sh", "-ec", script], os.environ, 60, tapes, **options)


@pytest.mark.parametrize("is_timed", [False, True])
@pytest.mark.parametrize("data", ["../data", "{home}/data", "/proc/self/root{home}/data/../data"])
def test_every_kind_of_change_goes_to_a_copy_and_is_seen_there(home, data, is_timed):
    scripts = {
        "echo new > $D/a; cat $D/a": "new",
        "echo new >> $D/a; cat $D/a": "old new",
        "echo new > $D/c; ls $D": "a back c deep empty",
        "rm $D/a; test ! -e $D/a; ls $D": "back deep empty",
        "rm -r $D/deep; rmdir $D/empty; ls $D": "a back",
        "mv $D/a $D/deep/b; mv $D/deep $D/moved; ls $D/moved": "b",
        "mkdir -p $D/x/y; cd $D/x/y; echo new > ../z; cat ../z ../../a": "new old",
        "cd $D/deep; echo new > b; cat ../deep/b": "new",
        "chmod 600 $D/a; touch -d 2001-01-01 $D/a; stat -c %a $D/a; date -r $D/a +%Y": "600 2001",
        "truncate -s 1 $D/a; cat $D/a": "o",
        "sed -i s/old/new/ $D/deep/b; cat $D/deep/b": "new",
        "ln -s $D/a link; echo new > link; cat $D/a": "new",
        "ln $D/a hard; echo new > hard; cat hard": "new",
        "install -m 755 /bin/echo $D/a; $D/a new": "new",
        "echo new > $D/back/small; cat small": "new",
        "exec 3< $D/a; echo new > /proc/self/fd/3; cat $D/a": "new",
        "echo new > dangling; cat dangling": "new",
        "echo >> large; wc -l < large; echo new > /dev/null": "1",
    }
    before = snapshot(home)
    with scratch_for(home / "my tree", "", print) as scratch:
        for script, expected in scripts.items():
            done = run(scratch, f"D={data.format(home=home)}; {script}", is_timed=is_timed)
            assert done.output[PRINTED].decode().split() == expected.split(), (script, done.tail)
    assert snapshot(home) == before


def test_a_static_program_without_an_environment_is_guarded(home):
    before = snapshot(home)
    with scratch_for(home / "my tree", "", print) as scratch:
        done = run(scratch, f"gcc -static raw.c -o raw; env -i ./raw {home}/data/a")
    assert done.output[f"the file {home}/data/a"] == b"new\n"
    assert snapshot(home) == before


def test_a_call_at_the_very_end_of_the_stack_is_redirected(home):
    (home / "my tree/deep.c").write_text(DEEP_WRITES)
    with scratch_for(home / "my tree", "", print) as scratch:
        assert run(scratch, f"gcc deep.c -o deep; ./deep {home}/data/a").outcome.status == 0


def test_a_folder_that_was_changed_inside_keeps_its_other_files_when_it_moves(home):
    (home / "data/deep/c").write_text("kept\n")
    script = "echo new > ../data/deep/b; mv ../data ../moved; cat ../moved/deep/b ../moved/deep/c"
    with scratch_for(home / "my tree", "", print) as scratch:
        assert run(scratch, script).output[PRINTED] == b"new\nkept\n"


def test_a_task_that_a_daemon_starts_is_guarded(home, tmp_path_factory):
    """As with srun, the task is no descendant of the run, but gets its environment and folder."""
    address = str(tmp_path_factory.mktemp("daemon") / "socket")
    client = "import os, socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); "
    client += "s.sendall(str(os.getpid()).encode()); s.recv(1)"

    def serve(server):
        with server.accept()[0] as connection:
            process = Path("/proc", connection.recv(20).decode())
            variables = dict(
                one.split(b"=", 1) for one in (process / "environ").read_bytes().split(b"\0") if one
            )
            subprocess.run(
                ["sh", "-c", f"echo new > {home}/data/a"], env=variables, cwd=process / "cwd", check=True
            )

    with socket.socket(socket.AF_UNIX) as server, scratch_for(home / "my tree", "", print) as scratch:
        server.bind(address)
        server.listen()
        threading.Thread(target=serve, args=[server], daemon=True).start()
        done = run(scratch, shlex.join([sys.executable, "-c", client, address]))
    assert done.output[f"the file {home}/data/a"] == b"new\n"
    assert (home / "data/a").read_text() == "old\n"


def test_what_is_only_read_is_never_copied(home):
    with scratch_for(home / "my tree", "", print) as scratch:
        done = run(scratch, "cat large ../data/a > /dev/null; stat -c %F large", is_timed=True)
        sizes = [path.lstat().st_size for path in scratch.folder.rglob("*")]
    assert (done.outcome.status, done.outcome.is_traced, len(done.output)) == (0, False, 2)
    assert max(sizes) < tree_copy.LARGEST_COPIED_DATA_BYTES


def test_a_run_leaves_the_next_one_the_same_files(home):
    with scratch_for(home / "my tree", "", print) as scratch:
        outputs = [run(scratch, "echo new | tee -a small ../data/a").output for _ in range(2)]
    assert outputs[0] == outputs[1]
    assert outputs[1]["the file small"] == outputs[1][f"the file {home}/data/a"] == b"old\nnew\n"


def test_a_file_in_shared_memory_is_an_output_and_is_not_left_behind(home):
    path = Path(f"/dev/shm/portcast-test-{os.getpid()}")
    with scratch_for(home / "my tree", "", print) as scratch:
        assert run(scratch, f"echo new > {path}").output[f"the file {path}"] == b"new\n"
    assert not path.exists()


def test_a_named_semaphore_can_be_made_and_is_not_left_behind(home):
    name = f"portcast-test-{os.getpid()}"
    script = (
        "import ctypes; c = ctypes.CDLL(None); c.sem_open.restype = ctypes.c_void_p; "
        f"print(bool(c.sem_open(b'{name}', {os.O_CREAT}, 0o600, 1)))"
    )
    with scratch_for(home / "my tree", "", print) as scratch:
        assert run(scratch, shlex.join([sys.executable, "-c", script])).output[PRINTED] == b"True\n"
    assert not Path(f"/dev/shm/sem.{name}").exists()


def test_too_large_a_tree_is_refused(home, monkeypatch):
    monkeypatch.setattr(tree_copy, "MOST_FILES", 1)
    with pytest.raises(InputError, match="too much to copy"), scratch_for(home / "my tree", "", print):
        pass


def test_a_run_that_is_stopped_while_its_guard_starts_still_ends(home, monkeypatch):
    for name in ("STALLED_SECONDS", "MOVING_SECONDS"):
        monkeypatch.setattr(processes, name, 1e-5)
    with scratch_for(home / "my tree", "", print) as scratch:
        for _ in range(20):
            done = run_program(scratch, scratch.unbuilt, ["true"], os.environ, 20, home / "tapes", "stalled")
            assert done.outcome.status == 0
