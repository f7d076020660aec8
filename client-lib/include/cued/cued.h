#ifndef CUED_H
#define CUED_H

/* The C API of libcued. Each function does what its namesake in <cued/client.hpp> does.
 *
 * Any thread may call it. Times are milliseconds. A `json` argument is an object with the protocol's field
 * names, such as {"volume":0.5}, or NULL for the defaults. An `out` handle or pending answer that you do not
 * need may be NULL. No exception or callback crosses this boundary. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(performance-enum-size): C has no smaller enum */

/* Functions and constants are only ever added, and each release that adds one raises this. */
enum { CUED_API_VERSION = 1 };

typedef enum cued_status {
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

/* The numbers that cued_read can give. A flag is 0 or 1. */
typedef enum cued_property {
    CUED_ACTIVE, /* a voice plays, a source or a node exists, a request is active, a fade runs */
    CUED_VOLUME,
    CUED_SPEED,
    CUED_PAN,
    CUED_PAUSED,
    CUED_MUTED,
    CUED_SUSPENDED,
    CUED_START_MS,
    CUED_LOOPS,
    CUED_POSITIONED, /* it has a position of its own, which the next three give */
    CUED_X,
    CUED_Y,
    CUED_Z
} cued_property;

/* NOLINTEND(performance-enum-size) */

typedef struct cued_client cued_client;
typedef struct cued_pending cued_pending;
typedef struct cued_level cued_level;
typedef struct cued_entities cued_entities;
/* A voice, source, request, fade or node. It needs no freeing, and is harmless once it has ended. */
typedef int64_t cued_handle;

/* Its strings last until the next cued_poll on that client. */
typedef struct cued_event {
    const char* name;   /* such as "voice:ended"; or "error", for a refusal or a lost daemon */
    const char* cue;    /* or "" */
    cued_handle handle; /* the fade, voice or request that it is about, or 0 */
    const char* json;   /* all of it */
} cued_event;

int cued_api_version(void);
/* Why this thread's last call failed. */
const char* cued_last_error(void);

/* The connection. `json` has the fields of cued::ClientOptions, with timeoutMs, loadTimeoutMs and
 * staleAfterMs. */
cued_status cued_connect(const char* json, cued_client** out);
void cued_disconnect(cued_client* client);
cued_status cued_sync(cued_client* client);
cued_status cued_tick(cued_client* client, double t, double time_scale);
/* Calls are held from either of these until cued_end_frame, and take effect in one audio block. */
cued_status cued_begin_frame(cued_client* client, double t);
cued_status cued_begin_untimed_frame(cued_client* client);
cued_status cued_end_frame(cued_client* client);

/* Events. 1 if it gave one, 0 if none is waiting. */
int cued_poll(cued_client* client, cued_event* out);
/* A number or a flag of the event that cued_poll last gave, such as "t" or "completed"; 0 if it has none. */
double cued_event_number(const cued_client* client, const char* field);
/* Likewise a text, such as "reason" or "message"; "" if it has none. It lasts as the event does. */
const char* cued_event_text(cued_client* client, const char* field);

/* Cues. `json` is the cue's options, and may hold "keep". */
cued_status cued_define(cued_client* client, const char* cue, const char* spec_json, const char* json);
cued_status cued_load(cued_client* client, const char* cue, const char* path, const char* json,
                      cued_pending** out);
/* Copies the data: float samples, or a sound file if `rate` is 0. */
cued_status cued_register(cued_client* client, const char* cue, const void* data, size_t bytes, int rate,
                          int channels, const char* json, cued_pending** out);
cued_status cued_load_bank(cued_client* client, const char* path, cued_pending** out);
cued_status cued_unload(cued_client* client, const char* cue);
cued_status cued_unregister(cued_client* client, const char* cue);

/* Questions for the daemon. Read the answer's fields with cued_pending_number. */
/* The fields of the protocol's `stats`. */
cued_status cued_ask_stats(cued_client* client, cued_pending** out);
/* "clockMs". */
cued_status cued_ask_clock(cued_client* client, cued_pending** out);
/* "playing", "positionMs", "volume" and "loudness". */
cued_status cued_ask_progress(cued_client* client, cued_handle voice, cued_pending** out);

/* 1 once the answer has come. It waits for at most `timeout_ms`, which may be 0. */
int cued_pending_ready(const cued_pending* pending, double timeout_ms);
/* These two wait for the answer, and fail with its cause. */
cued_status cued_pending_wait(const cued_pending* pending);
cued_status cued_pending_number(const cued_pending* pending, const char* field, double* out);
void cued_pending_free(cued_pending* pending);

/* Playing. `json` is the play's options, "source" among them. With `out`, the sound gets a handle. */
cued_status cued_play(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_play_at(cued_client* client, const char* cue, double x, double y, double z);
cued_status cued_play_once(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_play_random(cued_client* client, const char* const* cues, size_t count, const char* json,
                             cued_handle* out);
/* `json` may also hold "fadeOutMs". */
cued_status cued_request_once(cued_client* client, const char* cue, const char* json, cued_handle* out);
cued_status cued_loop(cued_client* client, const char* cue, const char* json);
cued_status cued_place(cued_client* client, const char* cue, double x, double y, double z);
cued_status cued_stop_loop(cued_client* client, const char* cue, double fade_ms);
/* `json` has the fields of the protocol's `crossfade`. From a named loop, and with no `out_voice`, the new
 * sound is a named loop too. */
cued_status cued_crossfade(cued_client* client, const char* json, cued_handle* out_voice,
                           cued_handle* out_fade);
cued_status cued_add_source(cued_client* client, const char* json, cued_handle* out);
cued_status cued_add_node(cued_client* client, const char* node, const char* cue, const char* json,
                          cued_handle* out);

/* Handles. The setters are for a voice or a source. */
cued_status cued_set_position(cued_client* client, cued_handle handle, double x, double y, double z);
cued_status cued_set_velocity(cued_client* client, cued_handle handle, double x, double y, double z);
cued_status cued_set_volume(cued_client* client, cued_handle handle, double volume);
cued_status cued_set_speed(cued_client* client, cued_handle handle, double speed);
cued_status cued_set(cued_client* client, cued_handle handle, const char* json);
/* Stops a voice or a source's sounds, releases a request, aborts a fade, or removes a node. */
cued_status cued_stop(cued_client* client, cued_handle handle, double fade_ms);
/* Waits for at most `timeout_ms` until the fade has ended. Its event says whether it completed. */
cued_status cued_wait_fade(cued_client* client, cued_handle fade, double timeout_ms);
/* 0 for a handle that has ended. */
double cued_read(const cued_client* client, cued_handle handle, cued_property property);

/* The stage. */
cued_status cued_set_listener(cued_client* client, double x, double y, double z);
/* Each points to three numbers, or is NULL to stay as it is. */
cued_status cued_orient_listener(cued_client* client, const double* forward, const double* up,
                                 const double* velocity);
cued_status cued_set_muted(cued_client* client, int muted);
cued_status cued_set_master_volume(cued_client* client, double volume);
cued_status cued_set_channel_volume(cued_client* client, const char* channel, double volume);

/* Every other change, as the protocol's request: set, stop, fade, cancelFade, place, release, tick,
 * configure, listener, focus, snapshot, unlock, destroy, source, removeSource, removeNode, audible, slice,
 * waypoint and anchor. `out` gets the handle of a fade, and otherwise 0. */
cued_status cued_send(cued_client* client, const char* request_json, cued_handle* out);

/* These answer at once. */
int cued_connected(const cued_client* client);
int cued_has_cue(const cued_client* client, const char* cue);
int cued_looping(const cued_client* client, const char* cue);
int cued_muted(const cued_client* client);
int cued_unlocked(const cued_client* client);
double cued_master_volume(const cued_client* client);
/* CUED_VOLUME, CUED_MUTED or CUED_PAUSED. */
double cued_read_channel(const cued_client* client, const char* channel, cued_property property);
/* What each of these gives is never NULL, and lasts until this thread calls it again. */
const char* cued_stage(const cued_client* client);
const char* cued_voice_cue(const cued_client* client, cued_handle voice);
const char* cued_voice_channel(const cued_client* client, cued_handle voice);
/* Their names, then NULL. */
const char* const* cued_channels(const cued_client* client);

/* A level is for one thread at a time. After its client has gone it can only be freed. */
cued_status cued_level_create(cued_client* client, cued_level** out);
cued_status cued_level_define(cued_level* level, const char* cue, const char* spec_json, const char* json);
cued_status cued_level_load(cued_level* level, const char* cue, const char* path, const char* json);
int cued_level_ready(const cued_level* level);
cued_status cued_level_wait(const cued_level* level);
cued_status cued_level_play(cued_level* level, const char* cue, const char* json, cued_handle* out);
cued_status cued_level_request_once(cued_level* level, const char* cue, const char* json, cued_handle* out);
cued_status cued_level_add_source(cued_level* level, const char* json, cued_handle* out);
cued_status cued_level_add_node(cued_level* level, const char* node, const char* cue, const char* json,
                                cued_handle* out);
cued_status cued_level_adopt(cued_level* level, cued_handle voice);
cued_status cued_level_unload(cued_level* level);
void cued_level_free(cued_level* level);

/* An entity's sound in a 2D game: cued::AudioSource of <cued/ecs.hpp>. */
typedef struct cued_entity_sound {
    uint64_t entity;
    const char* clip;
    const char* channel; /* or NULL */
    double volume;
    int loop;
    int positioned; /* 0: centred, and the rest is ignored */
    double x, y;
    double ref_distance, max_distance, rolloff; /* a negative one is left to the defaults */
} cued_entity_sound;

/* cued::AudioSystem, for one thread at a time. `json` has "clips" (ids and their files), "masterVolume",
 * "refDistance", "maxDistance", "rolloff" and "retryForMs". A failure is the event "entities:error", with
 * "kind", "cue", "message" and, for an entity's sound, "entity". Free it before its client. */
cued_status cued_entities_create(cued_client* client, const char* json, cued_entities** out);
/* Queues a one-shot for the next update. Its `entity` is ignored. */
cued_status cued_entities_play(cued_entities* entities, const cued_entity_sound* sound, double delay_ms);
/* Once a tick, with all the sounds that there are now. `listener` points to x and y, or is NULL. */
cued_status cued_entities_update(cued_entities* entities, const double* listener,
                                 const cued_entity_sound* sounds, size_t count);
void cued_entities_free(cued_entities* entities);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
