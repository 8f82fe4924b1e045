libmpcore_a_SOURCES += \
	%D%/flame.c %D%/flame.h \
	%D%/html.c %D%/html.h \
	%D%/page.c %D%/page.h

# In the order in which they run.
report_scripts = \
	$(srcdir)/formats/html/dom.js \
	$(srcdir)/formats/html/tree.js \
	$(srcdir)/formats/html/table.js \
	$(srcdir)/formats/html/readings.js \
	$(srcdir)/formats/html/flame.js \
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
