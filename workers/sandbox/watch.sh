# watch.sh LAUNCHER GUARD...: runs beside a sandbox, and ends it if bubblewrap is killed.
#
# bubblewrap ties a sandbox's life to its own only once that sandbox is set up. Killed before then,
# it leaves one that sleeps for ever, or runs on with no guard.
#
# Stdin has bubblewrap's reports: a line that names process 1 inside, and a line as it exits.

launcher=$1
shift
if ! read -r _ _ init _; then
    # Until it has been named, process 1 waits in the launcher's process group.
    kill -KILL -- "-$launcher"
    exit
fi
init=${init%,}

# Most commands are over within this time, and so never pay for starting Python.
read -r -t 0.1 _
case $? in
    0) ;;
    1) kill -KILL "$init" ;;
    *) exec "$@" "$launcher" "$init" ;;
esac
