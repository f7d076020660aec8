-- Usage: luajit game.lua LIBRARY HEADER
local ffi = require("ffi")

-- LuaJIT reads the header itself, once its preprocessor lines are out.
local header = assert(io.open(arg[2])):read("*a")
ffi.cdef((("\n" .. header):gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")))
local cued = ffi.load(arg[1])

local function must(status)
  assert(status == cued.CUED_OK, ffi.string(cued.cued_last_error()))
end

local out = ffi.new("cued_client*[1]")
must(cued.cued_connect('{"stage":"lua","daemon":"existing"}', out))
local audio = out[0]
must(cued.cued_define(audio, "coin", '{"freq":880,"durationMs":120}', nil))
assert(cued.cued_play_at(audio, "cion", 0, 0, 0) == cued.CUED_UNKNOWN_CUE)
must(cued.cued_play_at(audio, "coin", 3, 0, -1))
must(cued.cued_sync(audio))

local event = ffi.new("cued_event")
while cued.cued_poll(audio, event) == 1 do
  print(ffi.string(event.name) .. " " .. ffi.string(event.cue))
end
cued.cued_disconnect(audio)
