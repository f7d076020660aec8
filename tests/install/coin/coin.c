/* Plays a cue to its end. */
#include <cued/cued.h>
#include <stdio.h>

int main(void) {
    cued_client* audio = NULL;
    cued_handle coin = 0;
    int failed = cued_connect("{\"daemon\":\"own\",\"timeoutMs\":20000}", &audio) != CUED_OK ||
                 cued_define(audio, "coin", "{\"freq\":880,\"durationMs\":600}", NULL) != CUED_OK;
    while (!failed && !cued_unlocked(audio)) failed = cued_sync(audio) != CUED_OK;
    failed = failed || cued_play(audio, "coin", NULL, &coin) != CUED_OK;
    while (!failed && cued_read(audio, coin, CUED_ACTIVE) > 0) failed = cued_sync(audio) != CUED_OK;
    puts(failed ? cued_last_error() : "played");
    cued_disconnect(audio);
    return failed;
}
