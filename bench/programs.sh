#!/usr/bin/env bash
# Times other people's programs at 720p on tilepipe and its peers, interleaved, and prints a Markdown table.
# Those that follow the clock are captured once, and the capture is replayed on each driver.
set -euo pipefail
export LC_ALL=C

readonly size=1280x720
readonly all_programs=(glmark2 three.js supertuxkart)
readonly three_js=/usr/share/javascript/three/three.min.js
readonly patience_s=900
here=$(cd "$(dirname "$0")" && pwd)

usage() {
    echo "usage: bench/programs.sh [--program NAME]... [--rounds N] [--cpu-time] TILEPIPE_MANIFEST PEER_MANIFEST..."
    echo "programs: ${all_programs[*]}"
    exit 2
} >&2

fail() {
    echo "programs.sh: $*" >&2
    exit 1
}

programs=()
rounds=3
TIMEFORMAT='%R 0'
measure="elapsed time"
while [[ ${1:-} == --* ]]; do
    case $1 in
    --program)
        [[ " ${all_programs[*]} " == *" ${2:-?} "* ]] || usage
        programs+=("$2")
        shift
        ;;
    --rounds)
        [[ ${2:-} =~ ^[1-9][0-9]?$ ]] || usage
        rounds=$2
        shift
        ;;
    --cpu-time)
        TIMEFORMAT='%U %S'
        measure="CPU time"
        ;;
    *) usage ;;
    esac
    shift
done
[ $# -ge 2 ] || usage
[ ${#programs[@]} -gt 0 ] || programs=("${all_programs[@]}")
mapfile -t manifests < <(realpath -e -- "$@")
[ ${#manifests[@]} -eq $# ] || usage
for tool in Xvfb gfxrecon-replay compare glmark2 chromium /usr/games/supertuxkart; do
    command -v "$tool" >/dev/null || fail "$tool is missing; run scripts/setup bench"
done
[ -e "$three_js" ] || fail "three.js is missing; run scripts/setup bench"

scratch=$(mktemp -d)
trap 'kill "${x_server:-}" 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME=$scratch XDG_RUNTIME_DIR=$scratch XDG_CACHE_HOME=$scratch/cache XDG_CONFIG_HOME=$scratch/config
unset WAYLAND_DISPLAY
mkfifo display
# The replayer would wait for a window manager if its window filled the screen.
Xvfb -displayfd 3 -screen 0 1920x1080x24 -nolisten tcp 3>display 2>/dev/null &
x_server=$!
read -r display_number <display || fail "Xvfb did not start"
export DISPLAY=:$display_number NODEVICE_SELECT=1

# on_driver MANIFEST COMMAND...: a driver from a conda prefix needs that prefix's newer libraries loaded first.
on_driver() {
    local preload=() library
    for library in libxcb-dri3.so.0 libxcb-present.so.0 libstdc++.so.6; do
        library=${1%/share/vulkan/*}/lib/$library
        [ ! -e "$library" ] || preload+=("$library")
    done
    timeout "$patience_s" env VK_DRIVER_FILES="$1" LD_PRELOAD="${preload[*]}" "${@:2}"
}

capture() {
    on_driver "${manifests[0]}" env VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct \
        GFXRECON_CAPTURE_FILE="$scratch/capture.gfxr" GFXRECON_CAPTURE_FILE_TIMESTAMP=false "$@"
}

# Each of glmark2's scenes draws ten frames. Mesa's own thread would merge draws into multi-draws, which gfxreconstruct
# 0.9 replays with the wrong stride.
capture_glmark2() {
    capture env LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_THREAD=0 \
        glmark2 --size "$size" --reuse-context --benchmark :nframes=10
}

# Three seconds of a race, with no sound and no network.
capture_supertuxkart() {
    mkdir -p config/supertuxkart/config-0.10
    echo '<stkconfig version="8"><Video render_driver="vulkan"/><enable_internet value="2"/></stkconfig>' \
        >config/supertuxkart/config-0.10/config.xml
    capture env SDL_VIDEODRIVER=x11 SDL_X11_XCB_LIBRARY=libX11-xcb.so.1 ALSOFT_DRIVERS=null \
        /usr/games/supertuxkart --no-sound --screensize="$size" --race-now --track=lighthouse --numkarts=4 \
        --seed=1 --profile-time=3 --xmas=2 --easter=2
}

# replay MANIFEST [PICTURE]
replay() {
    local options=(--wsi xcb -m rebind --remove-unsupported)
    [ $# -eq 1 ] || options+=(--screenshots "$picture_frame" --screenshot-prefix shot)
    on_driver "$1" gfxrecon-replay "${options[@]}" capture.gfxr || return
    [ $# -eq 1 ] || convert "shot_frame_$picture_frame.bmp" -alpha off "$2"
}

# browse MANIFEST [PICTURE]
browse() {
    ln -sf "$three_js" three.min.js
    cp "$here/three_scene.html" .
    on_driver "$1" chromium --headless --no-sandbox --enable-gpu --use-gl=angle --use-angle=vulkan \
        --ignore-gpu-blocklist --disable-software-rasterizer --disable-gpu-watchdog --in-process-gpu \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --dump-dom "file://$scratch/three_scene.html" >page.html || return
    sed -n 's|.*<pre id="picture">data:image/png;base64,\([^<]*\)</pre>.*|\1|p' page.html | base64 -d >page.png
    [ -s page.png ] && convert page.png -alpha off "${2:-page.png}"
}

median() {
    sort -n "$1" | awk '{ times[NR] = $1 } END { print (times[int((NR + 1) / 2)] + times[int(NR / 2) + 1]) / 2 }'
}

# The first run on each driver fills its caches and leaves its picture. A peer that cannot run it drops out.
time_program() {
    local run=$1 driver round working=()
    rm -f -- *.times *.png *.bmp
    for driver in "${!manifests[@]}"; do
        if "$run" "${manifests[driver]}" "$driver.png" >log 2>&1; then
            working+=("$driver")
        elif [ "$driver" -eq 0 ]; then
            fail "tilepipe failed: $(tail -n 5 log)"
        fi
    done
    for ((round = 0; round < rounds; round++)); do
        for driver in "${working[@]}"; do
            { time "$run" "${manifests[driver]}" >log 2>&1; } 2>took || fail "a run failed: $(tail -n 5 log)"
            awk '{ print $1 + $2 }' took >>"$driver.times"
        done
    done
}

print_row() {
    local driver faster_peer
    printf '| %-12s |' "$1"
    for driver in "${!manifests[@]}"; do
        if [ -e "$driver.times" ]; then
            printf ' %.1f |' "$(median "$driver.times")"
            [ "$driver" -eq 0 ] || echo "$(median "$driver.times") $driver" >>peers.times
        else
            printf ' fails |'
        fi
    done
    [ -e peers.times ] || fail "no peer runs $1"
    faster_peer=$(sort -n peers.times | awk 'NR == 1 { print $2 }')
    printf ' %.2fx | %.1f |\n' "$(awk "BEGIN { print $(median "$faster_peer.times") / $(median 0.times) }")" \
        "$(compare -metric PSNR 0.png "$faster_peer.png" null: 2>&1 | cut -d ' ' -f 1)"
}

echo "Median seconds of $measure for a whole run, with warm caches; rounds: $rounds."
echo
printf '| program      |'
printf ' %s |' "${manifests[@]##*/}" ratio "PSNR (dB)"
printf '\n|--------------|'
printf -- '---:|%.0s' "${manifests[@]}" ratio PSNR
echo
for program in "${programs[@]}"; do
    if [ "$program" = three.js ]; then
        time_program browse
    else
        "capture_$program" >log 2>&1 || fail "$program cannot be captured: $(tail -n 5 log)"
        # A game draws as many frames as it has time for.
        picture_frame=$(gfxrecon-info capture.gfxr | awk '/Total frames/ { print int(3 * $NF / 4) }')
        time_program replay
    fi
    print_row "$program"
done
