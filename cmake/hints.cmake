# Gets the hints of a heap profile to the allocator. That takes ThinLTO, and a link that calls the hinted operator new.

# Sets `lto` to the flags for bitcode. `fat` keeps machine code beside it, for a library that may be linked without LTO.
# `keep` is for any link that may hold the allocator, and `hints` for one that holds hinted code.
function(_mpconv_hint_flags clang)
  set(lto -flto=thin PARENT_SCOPE)
  set(fat -flto=thin)
  if(clang GREATER 17)
    list(APPEND fat -ffat-lto-objects)
  endif()
  # The calls appear only during LTO. By then a linker has dropped the operators and libraries that nothing calls.
  set(keep -Wl,--no-as-needed)
  foreach(operator _Znwm _Znam)
    foreach(parameters "" RKSt9nothrow_t St11align_val_t St11align_val_tRKSt9nothrow_t)
      list(APPEND keep -Wl,-u,${operator}${parameters}12__hot_cold_t)
    endforeach()
  endforeach()
  # Every linker with LTO takes this spelling of -mllvm.
  set(hints -enable-memprof-context-disambiguation -supports-hot-cold-new -optimize-hot-cold-new)
  list(TRANSFORM hints PREPEND -Wl,-plugin-opt=)
  set(hints ${hints} ${keep} -DMPCONV_HINTS -ldl PARENT_SCOPE)
  set(keep ${keep} PARENT_SCOPE)
  set(fat ${fat} PARENT_SCOPE)
endfunction()

# Gives a message of that severity unless the target's linker can link with the further arguments.
function(_mpconv_require_lto severity target clang)
  get_target_property(linker ${target} LINK_OPTIONS)
  list(FILTER linker INCLUDE REGEX "^(-fuse-ld|--ld-path)=")
  set(toolchain "${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS} ${CMAKE_LINKER_TYPE} ${linker}")
  if(toolchain IN_LIST _MPCONV_LTO_TOOLCHAINS)
    return()
  endif()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/mpconv/lto")
  file(WRITE "${folder}/main.cpp" "int main() {}\n")
  # cmake-lint: disable=C0103
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(_MPCONV_LINKS "${folder}" "${folder}/main.cpp" COMPILE_DEFINITIONS -w LINK_OPTIONS ${linker} ${ARGN}
              OUTPUT_VARIABLE log)
  if(_MPCONV_LINKS)
    set(_MPCONV_LTO_TOOLCHAINS ${_MPCONV_LTO_TOOLCHAINS} "${toolchain}" CACHE INTERNAL "These passed the trial.")
  else()
    message(${severity} "A heap profile gives hints only through ThinLTO, and the linker cannot do that for clang "
            "${clang}. Install lld ${clang} and add -fuse-ld=lld to CMAKE_EXE_LINKER_FLAGS and "
            "CMAKE_SHARED_LINKER_FLAGS, or install that release's LLVMgold.so for GNU ld and gold.\n ${log}")
  endif()
endfunction()

# Sets the target up for hints if `flags` are those of a heap profile. There are none if the profile is yet to be made,
# and watch-profile.cmake then decides, by what it writes in `folder`.
function(_mpconv_deliver_hints target clang languages flags folder)
  # Only operator new takes hints, so a project in C has no use for LTO.
  if(NOT languages MATCHES "CXX" OR flags MATCHES "-fprofile-sample-use=")
    return()
  elseif(clang EQUAL 16)
    message(WARNING "clang 16 passes no hints from a heap profile. Build ${target} with a later release to get them.")
    return()
  endif()
  _mpconv_hint_flags(${clang})
  set(fallback "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fallback.cpp")
  if(NOT flags)
    _mpconv_require_lto(WARNING ${target} ${clang} ${fat} ${hints} "${fallback}")
    foreach(part lto fat keep hints)
      set(${part} "@${folder}/${part}.rsp")
      file(APPEND "${folder}/${part}.rsp" "")
    endforeach()
  else()
    _mpconv_require_lto(FATAL_ERROR ${target} ${clang} ${fat} ${hints} "${fallback}")
  endif()

  # clang ignores the profile in a Debug build, which is spared the slow link.
  set(optimised $<NOT:$<CONFIG:Debug>>)
  set(any_link $<AND:${optimised},$<LINK_LANGUAGE:${languages}>>)
  set(cxx_link $<AND:${optimised},$<LINK_LANGUAGE:CXX>>)
  get_target_property(type ${target} TYPE)
  set(scope "")
  if(type MATCHES "STATIC|OBJECT")
    set(scope INTERFACE_)
    set(lto ${fat})
  elseif(type STREQUAL "SHARED_LIBRARY")
    _mpconv_append(${target} INTERFACE_LINK_OPTIONS ${optimised} ${keep})
  endif()
  _mpconv_append(${target} COMPILE_OPTIONS $<AND:${optimised},$<COMPILE_LANGUAGE:${languages}>> ${lto})
  _mpconv_append(${target} ${scope}LINK_OPTIONS ${any_link} ${fat})
  _mpconv_append(${target} ${scope}LINK_OPTIONS ${cxx_link} ${hints})
  # As a library it follows the objects, so it also loses to a weak definition among them.
  _mpconv_append(${target} ${scope}LINK_LIBRARIES ${cxx_link} "${fallback}")
endfunction()
