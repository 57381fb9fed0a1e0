# Part of bin/giveway: builds a checkout when its sources have changed, and sets classpath and aot_cache.

cache=$root/cli/target/launcher

# Sets build and aot_cache, and succeeds if the build is newer than every source file.
is_built() {
  [[ -f $cache/current ]] || return 1
  build=$cache/$(<"$cache/current")
  aot_cache=$build/$aot_cache_name
  [[ -f $build/classpath && -z $(
    cd "$root" && find . \( -name target -o -name .git -o -path '*/src/test' \) -prune -o \
      \( -name pom.xml -o -path '*/src/main/*' \) -newer "$build/started" -print -quit
  ) ]] && classpath=$(<"$build/classpath")
}

# Each build has its own directory, so that a running command keeps its jars.
build_jars() {
  command -v mvn >/dev/null || fail "Giveway has to be built, and there is no mvn on the PATH. Install Maven 3.10 or later."
  echo "Building Giveway (on first use, and after its sources change)..." >&2
  local new entry entries jars=()
  new=$(mktemp -d "$cache/build.XXXXXX")
  chmod a+rx "$new"
  touch "$new/started"
  if ! (cd "$root" && MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn -B -q -Plauncher -pl cli -am compile jar:jar) >"$new/log" 2>&1; then
    cat "$new/log" >&2
    rm -rf "$new"
    fail "The build failed; Maven's output is above."
  fi
  IFS=: read -ra entries <<<"$root/cli/target/giveway-cli.jar:$(<"$root/cli/target/classpath")"
  for entry in "${entries[@]}"; do
    if [[ $entry == */target/giveway-*.jar ]]; then
      cp "$entry" "$new"
      entry=$new/${entry##*/}
    fi
    jars+=("$entry")
  done
  (IFS=: && printf '%s\n' "${jars[*]}") >"$new/classpath"
  touch "${build:-$new}"
  printf '%s\n' "${new##*/}" >"$cache/next"
  mv -f "$cache/next" "$cache/current"
  find "$cache" -maxdepth 1 -name 'build.*' -mmin +1440 -exec rm -rf {} +
  find "$cache" -name '*.aot' -exec rm -f {} +
}

# One process prepares while the others wait. The lock is a link that holds its owner's process id.
prepare_launcher() {
  local owner notified=
  mkdir -p "$cache" || true
  [[ -w $cache ]] || fail "Giveway has to be built, but $cache cannot be written."
  until ln -s $$ "$cache/lock" 2>/dev/null; do
    if owner=$(readlink "$cache/lock") && ! kill -0 "$owner" 2>/dev/null && [[ ! -d /proc/$owner ]]; then
      [[ $(readlink "$cache/lock") != "$owner" ]] || rm -f "$cache/lock"
    else
      [[ -n $notified ]] || echo "Waiting for another giveway to finish building..." >&2
      notified=yes
      sleep 0.3
    fi
  done
  trap 'rm -f "$cache/lock"' EXIT
  if ! is_built; then
    build_jars
    is_built || classpath=$(<"$build/classpath")
  fi
  has_aot_cache || create_aot_cache
  rm -f "$cache/lock"
  trap - EXIT
}

if ! is_built || ! has_aot_cache; then
  require_java_25
  if ! is_built || [[ -w $build ]]; then
    prepare_launcher </dev/null
  fi
fi
