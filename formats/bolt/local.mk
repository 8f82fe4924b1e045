libmpcore_a_SOURCES += %D%/bolt.c %D%/bolt.h
EXTRA_DIST += formats/bolt/README.md
