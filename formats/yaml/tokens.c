#include "formats/yaml/tokens.h"

const bool mp_yaml_is_plain_byte[256] = {
	['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true, ['.'] = true,
	['$'] = true,         ['/'] = true,         ['+'] = true,         ['-'] = true,
};

static bool may_be_in_comment(uint32_t c)
{
	bool is_line_end = c == 0x2028 || c == 0x2029;
	return c == '\t' || (c >= ' ' && c <= '~') || (c >= 0xa0 && c < 0xd800 && !is_line_end) || c >= 0x10000;
}

const char *mp_yaml_comment_end(const char *comment)
{
	enum { LONGEST_CHARACTER = 4 };
	while (*comment != '\n' && *comment != '\r') {
		uint32_t c = (uint8_t)*comment;
		size_t size = c < 0x80 ? 1 : mp_utf8_decode((struct mp_str){comment, LONGEST_CHARACTER}, &c);
		if (!size || !may_be_in_comment(c))
			return NULL;
		comment += size;
	}
	return comment;
}
