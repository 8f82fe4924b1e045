# Asks mpconv what a profile holds, and gives the flags with which clang uses it.

# Stops with the remedy if this release of clang cannot read the profile. Other findings are left to the test.
function(_mpconv_require_readable mpconv profile clang)
  if(NOT EXISTS "${profile}" OR IS_DIRECTORY "${profile}")
    message(FATAL_ERROR "There is no file ${profile}. Put the profile there. If the build makes it, give its "
                        "add_custom_command() before mpconv_use_profile(), or name its target after DEPENDS.")
  endif()
  execute_process(COMMAND "${mpconv}" verify "${profile}" --for clang-${clang} --format text --color=never
                  OUTPUT_VARIABLE report ERROR_VARIABLE report RESULT_VARIABLE status)
  if(NOT status MATCHES "^[01]$" OR report MATCHES "\\[wrong-compiler\\]")
    message(FATAL_ERROR " ${report}")
  endif()
endfunction()

# Sets the variable named by `result` to the flags.
function(_mpconv_profile_flags result mpconv profile clang)
  _mpconv_require_readable("${mpconv}" "${profile}" ${clang})
  execute_process(COMMAND "${mpconv}" show "${profile}" --format json --top 1 --quiet
                  OUTPUT_VARIABLE facts ERROR_VARIABLE complaint RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR " ${complaint}")
  endif()
  foreach(field kind version pgo_counters probe_based flow_sensitive)
    string(JSON ${field} ERROR_VARIABLE absent GET "${facts}" ${field})
  endforeach()

  if(probe_based)
    set(flags -fpseudo-probe-for-profiling)
  else()
    set(flags -fdebug-info-for-profiling)
  endif()
  if(flow_sensitive)
    list(APPEND flags -mllvm=-enable-fs-discriminator)
  endif()
  if(kind STREQUAL "sample")
    list(APPEND flags "-fprofile-sample-use=${profile}")
  elseif(version MATCHES "NOTFOUND")
    message(FATAL_ERROR "${profile} has only PGO counters. Give it to clang as -fprofile-use, or add a heap profile "
                        "to it with 'mpconv merge'.")
  elseif(clang GREATER 16)
    list(APPEND flags "-fmemory-profile-use=${profile}")
  endif()
  # clang 16 has no flag of its own for a heap profile.
  if(pgo_counters OR (kind STREQUAL "heap" AND clang EQUAL 16))
    list(APPEND flags "-fprofile-use=${profile}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
