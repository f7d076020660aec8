"""Usage: python3 game.py LIBRARY"""
import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_double, c_int64, c_void_p


class Event(Structure):
    _fields_ = [("name", c_char_p), ("cue", c_char_p), ("handle", c_int64), ("json", c_char_p)]


cued = CDLL(sys.argv[1])
cued.cued_last_error.restype = c_char_p


def must(status):
    if status != 0:
        sys.exit(cued.cued_last_error().decode())


audio = c_void_p()
must(cued.cued_connect(b'{"stage":"python","daemon":"existing"}', byref(audio)))
must(cued.cued_define(audio, b"coin", b'{"freq":880,"durationMs":120}', None))
must(cued.cued_play_at(audio, b"coin", c_double(3), c_double(0), c_double(-1)))
must(cued.cued_sync(audio))

event = Event()
while cued.cued_poll(audio, byref(event)):
    print(event.name.decode(), event.cue.decode())
cued.cued_disconnect(audio)
