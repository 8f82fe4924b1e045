# Runs at the start of each build, and rewrites the response files of a profile if that has changed. Every object
# depends on compile.rsp. The profile's date would not do, since a new profile may have an older one.
# usage: cmake -DMPCONV=PROGRAM -DPROFILE=FILE -DCLANG=RELEASE -DFOLDER=DIRECTORY -P watch-profile.cmake

cmake_policy(VERSION 3.21...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/hints.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/profile-flags.cmake")

# Writes the further arguments to a response file.
function(_mpconv_write_arguments name)
  list(TRANSFORM ARGN REPLACE "[\\\\ \t\"']" "\\\\\\0")
  list(JOIN ARGN "\n" text)
  file(WRITE "${FOLDER}/${name}" "${text}\n")
endfunction()

# These are on the command lines already. There are none if CMake ran before the profile was made.
file(READ "${FOLDER}/configured-flags" configured)

if(EXISTS "${PROFILE}" AND NOT IS_DIRECTORY "${PROFILE}")
  file(SHA1 "${PROFILE}" digest)
  file(TIMESTAMP "${PROFILE}" date "%s")
  string(SHA1 state "${digest} ${date} ${CLANG} ${configured}")
  if(EXISTS "${FOLDER}/state")
    file(READ "${FOLDER}/state" last_state)
    if(state STREQUAL last_state)
      return()
    endif()
  endif()
endif()

_mpconv_profile_flags(flags "${MPCONV}" "${PROFILE}" ${CLANG})
if(configured AND NOT flags STREQUAL configured)
  file(TOUCH "${FOLDER}/configured-flags")
  message(FATAL_ERROR "${PROFILE} is now of another kind. Build again, and CMake will set the flags for that.")
endif()

# With ThinLTO, the link reads a sample profile once more.
set(_link_flags ${flags})
list(FILTER _link_flags INCLUDE REGEX "^-fprofile-sample-use=")
_mpconv_write_arguments(link.rsp ${_link_flags})

# Targets read these only if CMake ran before the profile was made.
if(flags MATCHES "-fmemory-profile-use=")
  _mpconv_hint_flags(${CLANG})
endif()
foreach(part lto fat keep hints)
  _mpconv_write_arguments(${part}.rsp ${${part}})
endforeach()

list(REMOVE_ITEM flags ${configured})
# clang ignores the seed. It is there for ccache, which does not look into a heap profile.
_mpconv_write_arguments(compile.rsp ${flags} -frandom-seed=${digest} -Xclang "-fdepfile-entry=${FOLDER}/compile.rsp")
file(WRITE "${FOLDER}/state" "${state}")
