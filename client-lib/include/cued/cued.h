#ifndef CUED_H
#define CUED_H

/* The C API of libcued. Each function does what its namesake in <cued/client.hpp> does.
 *
 * Any thread may call it. Times are milliseconds. A `json` argument is an object with the protocol's field
 * names, such as {"volume":0.5}, or NULL for the defaults. An `out` that you do not need may be NULL. No
 * exception or callback crosses this boundary. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Functions and constants are only ever added, and each addition raises this. */
enum { CUED_API_VERSION = 1 }; /* NOLINT(performance-enum-size): C has no smaller enum */

typedef enum cued_status { /* NOLINT(performance-enum-size): C has no smaller enum */
                           CUED_OK,
                           CUED_BAD_JSON,
                           CUED_UNKNOWN_OP,
                           CUED_BAD_FIELD,
                           CUED_UNKNOWN_CUE,
                           CUED_BAD_PATH,
                           CUED_LOAD_FAILED,
                           CUED_CONFLICT,
                           CUED_LIMIT,
                           CUED_NO_DAEMON,
                           CUED_TIMEOUT,
                           CUED_SYSTEM /* out of memory or threads */
} cued_status;

typedef struct cued_client cued_client;
typedef struct cued_pending cued_pending;
typedef struct cued_level cued_level;
/* A voice, source, request or fade. It needs no freeing, and is harmless once it has ended. */
typedef int64_t cued_handle;

/* Its strings last until the next cued_poll on that client. */
typedef struct cued_event {
    const char* name;   /* such as "voice:ended"; or "error", for a refusal or a lost daemon */
    const char* cue;    /* or "" */
    cued_handle handle; /* the fade, voice or request that it is about, or 0 */
    const char* json;   /* all of it */
} cued_event;

/* The numbers that cued_read can give. A flag is 0 or 1. */
typedef enum cued_property {              /* NOLINT(performance-enum-size): C has no smaller enum */
                             CUED_ACTIVE, /* a voice is playing, a source exists, a request is active, a fade
                                             is running */
                             CUED_VOLUME,
                             CUED_SPEED,
                             CUED_PAN,
                             CUED_PAUSED,
                             CUED_MUTED,
                             CUED_SUSPENDED,
                             CUED_START_MS
} cued_property;

int cued_api_version(void);
/* Why this thread's last call failed. */
const char* cued_last_error(void);

/* `json` has the fields of cued::ClientOptions, with timeoutMs, loadTimeoutMs and staleAfterMs. */
cued_status cued_connect(const char* json, cued_client** out);
void cued_disconnect(cued_client* client);
/* 1 if it gave an event, 0 if none is waiting. */
int cued_poll(cued_client* client, cued_event* out);
cued_status cued_sync(cued_client* client);
cued_status cued_tick(cued_client* client, double t, double time_scale);
cued_status cued_begin_frame(cued_client* client, double t);
cued_status cued_end_frame(cued_client* client);

/* `json` is the cue's options, and may hold "keep". */
cued_status cued_define(cued_client* client, const char* cue, const char* spec_json, const char* json);
cued_status cued_load(cued_client* client, const char* cue, const char* path, const char* json,
                      cued_pending** out);
/* Copies the data: float samples, or a sound file if `rate` is 0. */
cued_status cued_register(cued_client* client, const char* cue, const void* data, size_t bytes, int rate,
                          int channels, const char* json, cued_pending** out);
cued_status cued_load_bank(cued_client* client, const char* path, cued_pending** out);
cued_status cued_unload(cued_client* client, const char* cue);
cued_status cued_unregister(cued_client* client, const char* cue);

int cued_pending_ready(const cued_pending* pending);
cued_status cued_pending_wait(const cued_pending* pending);
void cued_pending_free(cued_pending* pending);

/* `json` is the play's options. With `out`, the sound gets a handle. */
cued_status cued_play(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_play_at(cued_client* client, const char* cue, double x, double y, double z);
cued_status cued_play_once(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_play_random(cued_client* client, const char* const* cues, size_t count, const char* json,
                             cued_handle* out);
cued_status cued_request_once(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_loop(cued_client* client, const char* cue, const char* json);
cued_status cued_place(cued_client* client, const char* cue, double x, double y, double z);
cued_status cued_stop_loop(cued_client* client, const char* cue, double fade_ms);
cued_status cued_add_source(cued_client* client, const char* json, cued_handle* out);

/* For a voice or a source. */
cued_status cued_set_position(cued_client* client, cued_handle handle, double x, double y, double z);
cued_status cued_set_volume(cued_client* client, cued_handle handle, double volume);
cued_status cued_set(cued_client* client, cued_handle handle, const char* json);
/* Stops a voice or a source's sounds, releases a request, or aborts a fade. */
cued_status cued_stop(cued_client* client, cued_handle handle, double fade_ms);
/* 0 for a handle that has ended. */
double cued_read(cued_client* client, cued_handle handle, cued_property property);

cued_status cued_set_listener(cued_client* client, double x, double y, double z);
cued_status cued_set_muted(cued_client* client, int muted);
cued_status cued_set_channel_volume(cued_client* client, const char* channel, double volume);

/* Every other change, as the protocol's request: set, stop, fade, cancelFade, crossfade, configure, listener,
 * focus, snapshot, unlock, destroy, source, removeSource, node, removeNode, audible, slice, waypoint and
 * anchor. `out` gets the fade of a fade or of a crossfade between named loops, else a crossfade's new voice.
 */
cued_status cued_send(cued_client* client, const char* request_json, cued_handle* out);

int cued_connected(const cued_client* client);
int cued_has_cue(const cued_client* client, const char* cue);
int cued_looping(const cued_client* client, const char* cue);
int cued_muted(const cued_client* client);
int cued_unlocked(const cued_client* client);
/* CUED_VOLUME, CUED_MUTED or CUED_PAUSED. */
double cued_read_channel(const cued_client* client, const char* channel, cued_property property);
/* Waits for the daemon. `out` lasts until this thread next calls it. */
cued_status cued_stats(cued_client* client, const char** out_json);
cued_status cued_clock_ms(cued_client* client, double* out);

/* A level is for one thread at a time. After its client has gone it can only be freed. */
cued_status cued_level_create(cued_client* client, cued_level** out);
cued_status cued_level_load(cued_level* level, const char* cue, const char* path, const char* json);
cued_status cued_level_wait(cued_level* level);
cued_status cued_level_play(cued_level* level, const char* cue, const char* json, cued_handle* out);
cued_status cued_level_add_node(cued_level* level, const char* node, const char* cue, const char* json);
cued_status cued_level_unload(cued_level* level);
void cued_level_free(cued_level* level);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
