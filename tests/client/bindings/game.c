/* Plays through the C API on the default socket, and prints what it saw. */
#include <cued/cued.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must(cued_status status) {
    if (status == CUED_OK) return;
    fprintf(stderr, "%d: %s\n", status, cued_last_error());
    exit(1);
}

static void refused(cued_status status) {
    printf("refused %d: %s\n", status, cued_last_error());
}

static void await_event(cued_client* audio, const char* name, cued_handle handle) {
    cued_event event;
    for (;;) {
        while (cued_poll(audio, &event)) {
            if (strcmp(event.name, name) != 0 || event.handle != handle) continue;
            printf("%s [%s]\n", event.name, event.cue);
            return;
        }
        must(cued_sync(audio));
    }
}

int main(void) {
    static float samples[480];
    cued_client* audio = NULL;
    cued_pending* pending = NULL;
    cued_level* level = NULL;
    cued_handle car = 0, fade = 0, fire = 0;

    refused(cued_connect("{\"stag\":\"c\"}", &audio));
    must(cued_connect("{\"stage\":\"c\",\"daemon\":\"existing\",\"timeoutMs\":20000}", &audio));
    must(cued_define(audio, "hum", "{\"freq\":100,\"durationMs\":50}",
                     "{\"channel\":\"cars\",\"keep\":true}"));
    refused(cued_play(audio, "hom", NULL, NULL));
    refused(cued_play(audio, NULL, NULL, NULL));
    refused(cued_send(audio, "{\"op\":\"quit\"}", NULL));
    must(cued_load(audio, "none", "none.wav", NULL, &pending));
    printf("load %d\n", cued_pending_wait(pending));
    cued_pending_free(pending);
    must(cued_register(audio, "made", samples, sizeof samples, 48000, 1, NULL, NULL));

    must(cued_begin_frame(audio, 16));
    must(cued_loop(audio, "made", NULL));
    must(cued_play(audio, "hum", "{\"loop\":true,\"at\":[1,0,0]}", &car));
    must(cued_set_position(audio, car, 2, 0, 0));
    must(cued_set(audio, car, "{\"speed\":2}"));
    must(cued_end_frame(audio));
    printf("looping %d, speed %g\n", cued_looping(audio, "made"), cued_read(audio, car, CUED_SPEED));

    must(cued_send(audio, "{\"op\":\"fade\",\"channel\":\"cars\",\"to\":0.5,\"durationMs\":10}", &fade));
    await_event(audio, "fade:ended", fade);
    printf("cars %g\n", cued_read_channel(audio, "cars", CUED_VOLUME));
    must(cued_stop(audio, car, 10));
    await_event(audio, "voice:ended", car);

    must(cued_level_create(audio, &level));
    must(cued_level_play(level, "made", "{\"loop\":true}", &fire));
    cued_level_free(level);
    await_event(audio, "voice:ended", fire);
    must(cued_send(audio, "{\"op\":\"snapshot\",\"snapshot\":\"none\"}", NULL));
    await_event(audio, "error", 0);
    cued_disconnect(audio);
    return cued_api_version() == CUED_API_VERSION ? 0 : 1;
}
