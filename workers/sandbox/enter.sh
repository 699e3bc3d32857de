# The first thing that runs inside. The command's stdin and stdout may be a protocol, so nothing
# here touches them. `Box.argv` appends the calls, and then the command.

fail() {
    echo "$1" >&2
    exit 125
}

# daemon NAME READY COMMAND...: starts a server, and returns once it has logged READY.
daemon() {
    local name=$1 ready=$2 line said=
    shift 2
    while read -r line; do
        [[ $line == *"$ready"* ]] && return
        said=$line
    done < <(trap '' PIPE; cd /; exec -c "$@" </dev/null 2>&1 &)
    fail "$name did not start: $said"
}
