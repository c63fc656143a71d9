"""Read a parsed Go trace from standard input, and print two shares of the time that goroutines spend working.

Serial is all the time in which only one works, whatever the cause: opening, a commit that others wait for, the
decomposition, the last renames. Writing is the time within pwrite. Workers do that side by side, but most file
systems let only one into a file at a time.
"""
import re
import sys

TRANSITION = re.compile(r"StateTransition Time=(\d+) GoID=(\d+) \w+->(\w+)")


def main() -> None:
    working: dict[str, bool] = {}  # by goroutine: whether it is writing
    total = serial = writing = before = 0
    for event in re.split(r"^(?=M=)", sys.stdin.read(), flags=re.MULTILINE):
        if not (found := TRANSITION.search(event)):
            continue
        now, goroutine, state = int(found[1]), found[2], found[3]
        total += (now - before) * len(working)
        serial += (now - before) * (len(working) == 1)
        writing += (now - before) * sum(working.values())
        before = now
        if state in ("Running", "Syscall"):
            working[goroutine] = state == "Syscall" and "syscall.pwrite" in event
        else:
            working.pop(goroutine, None)
    print(f"serial {serial / total:.1%}, writing {writing / total:.1%}, of {total / 1e9:.2f} s")


if __name__ == "__main__":
    main()
