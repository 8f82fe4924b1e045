libmpcore_a_SOURCES += \
	%D%/diff.h \
	%D%/diff_facts.c %D%/diff_facts.h \
	%D%/diff_html.c \
	%D%/diff_json.c \
	%D%/diff_markdown.c \
	%D%/diff_text.c
