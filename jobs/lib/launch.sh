# shellcheck shell=bash disable=SC2034 # the caller reads what these functions set
# Reads the arguments of `albatross run`, and runs it under a launcher. Needs common.sh.

# read_arguments ARGUMENT...: sets study, output, overwrite (empty, or the flag) and options (all the others).
# Each value is joined to its option, since mpirun would take a lone ":" or "--mca" for its own.
read_arguments() {
    local studies=()
    output='' overwrite=() options=()
    while (($#)); do
        case $1 in
        -o | --output | --experiments | --seed | --set | --only | --shard | --cores)
            [[ -n ${2:-} && $2 != --* ]] || fail 2 "$1 needs a value"
            if [[ $1 == -o || $1 == --output ]]; then output=$2; else options+=("$1=$2"); fi
            shift
            ;;
        --output=* | -o=*) output=${1#*=} ;;
        -o*) output=${1#-o} ;;
        --overwrite) overwrite=("$1") ;;
        --)
            studies+=("${@:2}")
            break
            ;;
        -*) options+=("$1") ;;
        *) studies+=("$1") ;;
        esac
        shift
    done
    ((${#studies[@]} < 2)) || fail 2 "expected one study, but got '${studies[0]}' and '${studies[1]}'"
    study=${studies[0]:-}
}

# Gives the output its default name, and both paths a form that no command mistakes for an option.
settle_paths() {
    local name=${study##*/}
    output=${output:-${name%.*}.h5}
    [[ $study != [-:]* ]] || study=./$study
    [[ $output == /* ]] || output=$PWD/$output
}

# launch COMMAND...: runs it, and sets status. USR1 and TERM reach it as USR1, the one signal that mpirun passes to the
# ranks without a deadline; signalled then names the signal.
launch() {
    local child=''
    signalled=''
    trap 'signalled=USR1; kill -USR1 $child 2>/dev/null || true' USR1
    trap 'signalled=TERM; kill -USR1 $child 2>/dev/null || true' TERM
    # A terminal sends INT to the command too. The script only has to outlive it.
    trap 'signalled=INT' INT
    "$@" &
    child=$!
    # A trapped signal ends `wait` early. Once the child is gone, one more `wait` gives its real status.
    while kill -0 "$child" 2>/dev/null; do
        wait "$child" || true
    done
    status=0
    wait "$child" || status=$?
    trap - USR1 TERM INT
}

# Exit status 3 means that the run reached its end, though some experiments failed.
ran_to_the_end() {
    ((status == 0 || status == 3))
}
