c_api_sources = files(
  'connection_api.cpp',
  'cues_api.cpp',
  'entities_api.cpp',
  'event_queue.cpp',
  'handle_table.cpp',
  'handles_api.cpp',
  'level_api.cpp',
  'pending_api.cpp',
  'playing_api.cpp',
  'send_api.cpp',
  'stage_api.cpp',
)
