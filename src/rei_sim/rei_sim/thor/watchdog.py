"""`python watchdog.py PARENT_PID PROGRAM...` runs a program that Linux kills with its parent.

This is what ends Unity when the simulator node is killed outright.
"""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() == int(sys.argv[1]):
        os.execv(sys.argv[2], sys.argv[2:])
