#include "cli/progress.h"

#include "base/clock.h"
#include "base/escape.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

enum { FIRST_DELAY_MS = 500, REDRAW_MS = 100, BAR_WIDTH = 24, LONGEST_TASK = 40 };

#define ERASE_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t next_draw_ms;
static bool is_drawn;

static void draw(const char *task, uint64_t done, uint64_t total)
{
	MP_AUTO(mp_buffer) line = {0};
	struct mp_str name = mp_base_name(mp_str(task));
	mp_put_printable(&line, (struct mp_str){name.data, MP_MIN(name.size, LONGEST_TASK)});
	if (total) {
		double share = done < total ? (double)done / (double)total : 1;
		size_t filled = (size_t)(share * (double)BAR_WIDTH);
		mp_put_text(&line, " [");
		mp_put_repeated(&line, '#', filled);
		mp_put_repeated(&line, ' ', BAR_WIDTH - filled);
		mp_printf(&line, "] %3.0f%%", share * 100);
	} else {
		mp_printf(&line, " %" PRIu64 " MB", done / 1000000);
	}
	fprintf(stderr, ERASE_LINE "%s", mp_buffer_text(&line));
	is_drawn = true;
}

void mp_progress_show(MP_UNUSED void *unused, const char *task, uint64_t done, uint64_t total)
{
	int64_t now = (int64_t)(mp_clock_seconds() * 1000);
	pthread_mutex_lock(&lock);
	if (!next_draw_ms) {
		next_draw_ms = now + FIRST_DELAY_MS;
	} else if (now >= next_draw_ms) {
		next_draw_ms = now + REDRAW_MS;
		draw(task, done, total);
	}
	pthread_mutex_unlock(&lock);
}

void mp_progress_stop(void)
{
	pthread_mutex_lock(&lock);
	if (is_drawn)
		fputs(ERASE_LINE, stderr);
	is_drawn = false;
	next_draw_ms = INT64_MAX;
	pthread_mutex_unlock(&lock);
}
