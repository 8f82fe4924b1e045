libmpcore_a_SOURCES += \
	%D%/contexts.c %D%/contexts.h \
	%D%/page.c %D%/page.h \
	%D%/texts.c %D%/texts.h

# In the order in which they run.
report_scripts = \
	$(srcdir)/formats/html/data.js \
	$(srcdir)/formats/html/dom.js \
	$(srcdir)/formats/html/figures.js \
	$(srcdir)/formats/html/stacks.js \
	$(srcdir)/formats/html/sums.js \
	$(srcdir)/formats/html/frames.js \
	$(srcdir)/formats/html/zoom.js \
	$(srcdir)/formats/html/search.js \
	$(srcdir)/formats/html/address.js \
	$(srcdir)/formats/html/table.js \
	$(srcdir)/formats/html/reading.js \
	$(srcdir)/formats/html/profile_reading.js \
	$(srcdir)/formats/html/diff_reading.js \
	$(srcdir)/formats/html/scene.js \
	$(srcdir)/formats/html/tooltip.js \
	$(srcdir)/formats/html/flame.js \
	$(srcdir)/formats/html/graph.js \
	$(srcdir)/formats/html/summary.js \
	$(srcdir)/formats/html/changes.js \
	$(srcdir)/formats/html/functions.js \
	$(srcdir)/formats/html/selection.js \
	$(srcdir)/formats/html/context_list.js \
	$(srcdir)/formats/html/matches.js \
	$(srcdir)/formats/html/controls.js \
	$(srcdir)/formats/html/main.js
report_markup = $(srcdir)/formats/html/report.html
report_style = $(srcdir)/formats/html/report.css

embedded_files = formats/html/markup.inc formats/html/style.inc formats/html/script.inc
BUILT_SOURCES += $(embedded_files)
CLEANFILES += $(embedded_files)
EXTRA_DIST += $(report_markup) $(report_style) $(report_scripts) formats/html/README.md

embed = $(AM_V_GEN)$(MKDIR_P) formats/html && od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' > $@.new && mv $@.new $@
formats/html/markup.inc: $(report_markup)
	$(embed)
formats/html/style.inc: $(report_style)
	$(embed)
formats/html/script.inc: $(report_scripts)
	$(embed)
formats/html/page.$(OBJEXT): $(embedded_files)
