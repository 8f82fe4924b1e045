#include "formats/yaml/read_ahead.h"

// Batches start small, so that looking at the start of a file is cheap, and double up to the largest.
enum { FIRST_BATCH = 16, LARGEST_BATCH = 32768, MOST_TEXT = 1 << 20 };

static struct mp_error *add_event(struct mp_yaml_parser *parser, struct mp_yaml_batch *batch)
{
	struct mp_yaml_event event;
	struct mp_str anchor;
	MP_TRY(mp_yaml_parse(parser, &event, &anchor));
	mp_put_str(&batch->texts, event.text);
	mp_put_str(&batch->texts, anchor);
	if (batch->texts.failure)
		return mp_buffer_error(&batch->texts);
	batch->is_last = event.kind == MP_YAML_STREAM_END;
	return MP_PUSH(&batch->events,
				   (struct mp_yaml_batched){event.line, event.text.size, anchor.size, event.kind, event.is_implicit});
}

static void *fill_coming(void *context)
{
	struct mp_yaml_read_ahead *ahead = context;
	struct mp_yaml_batch *batch = &ahead->coming;
	batch->events.count = batch->texts.size = 0;
	for (size_t left = ahead->batch_size; left && !batch->is_last && batch->texts.size < MOST_TEXT; left--) {
		batch->error = add_event(&ahead->parser, batch);
		batch->is_last |= batch->error != NULL;
	}
	return NULL;
}

static void change_batch(struct mp_yaml_read_ahead *ahead)
{
	if (ahead->has_helper) {
		pthread_join(ahead->helper, NULL);
	} else {
		ahead->batch_size = MP_MIN(MP_MAX(2 * ahead->batch_size, FIRST_BATCH), LARGEST_BATCH);
		fill_coming(ahead);
	}
	struct mp_yaml_batch spent = ahead->current;
	ahead->current = ahead->coming;
	ahead->coming = spent;
	ahead->next_event = 0;
	ahead->unread_texts = mp_buffer_str(&ahead->current.texts);
	ahead->has_helper = ahead->may_use_thread && ahead->batch_size == LARGEST_BATCH && !ahead->current.is_last &&
						pthread_create(&ahead->helper, NULL, fill_coming, ahead) == 0;
}

static struct mp_str take_text(struct mp_yaml_read_ahead *ahead, size_t size)
{
	struct mp_str text = {ahead->unread_texts.data, size};
	ahead->unread_texts = mp_str_after(ahead->unread_texts, size);
	return text;
}

struct mp_error *mp_yaml_take_event(struct mp_yaml_read_ahead *ahead, struct mp_yaml_event *event,
									struct mp_str *anchor)
{
	struct mp_yaml_batch *batch = &ahead->current;
	if (ahead->next_event == batch->events.count && !batch->is_last)
		change_batch(ahead);
	if (ahead->next_event == batch->events.count) {
		struct mp_error *error = batch->error;
		batch->error = NULL;
		*event = (struct mp_yaml_event){MP_YAML_STREAM_END};
		*anchor = mp_str("");
		return error;
	}
	const struct mp_yaml_batched *next = &batch->events.items[ahead->next_event++];
	*event = (struct mp_yaml_event){next->kind, next->is_implicit, take_text(ahead, next->text_size), next->line};
	*anchor = take_text(ahead, next->anchor_size);
	return NULL;
}

static void release_batch(struct mp_yaml_batch *batch)
{
	MP_VEC_FREE(&batch->events);
	mp_buffer_deinit(&batch->texts);
	mp_error_destroy(batch->error);
}

void mp_yaml_read_ahead_deinit(struct mp_yaml_read_ahead *ahead)
{
	if (ahead->has_helper)
		pthread_join(ahead->helper, NULL);
	release_batch(&ahead->current);
	release_batch(&ahead->coming);
	mp_yaml_parser_deinit(&ahead->parser);
}
