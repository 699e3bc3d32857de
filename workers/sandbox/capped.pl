# Runs a command in a new cgroup, says so if its memory ran out, and removes the cgroup.
#
# Moving a process into a cgroup waits for every processor, for as long as several sandboxes take
# to start. Being born in one costs nothing, but needs the system call clone3. A shell cannot make
# that call, and Perl starts in a fraction of Python's time.

my ($prctl, $sandboxes, $caps, $note, @command) = @ARGV;
my %caps = split ' ', $caps;
my ($launcher, $cgroup) = ($$, "$sandboxes/$$");
my ($SYS_clone3, $CLONE_INTO_CGROUP) = (435, 1 << 33);
my ($PR_SET_PDEATHSIG, $SIGKILL, $SIGCHLD) = (1, 9, 17);

sub die_with_parent {
    syscall(0 + $prctl, $PR_SET_PDEATHSIG, $SIGKILL) == 0 or die "prctl: $!\n";
    getppid == shift or exit 1;
}

die_with_parent(getppid);
rmdir $cgroup;    # A killed launcher may have had this process number.
mkdir $cgroup or die "$cgroup: $!\n";
for my $name (keys %caps) {
    my $file;
    open($file, '>', "$cgroup/$name") && syswrite($file, $caps{$name}) or die "$cgroup/$name: $!\n";
}

open my $folder, '<', $cgroup or die "$cgroup: $!\n";
my $clone_args = pack 'Q11', $CLONE_INTO_CGROUP, 0, 0, 0, $SIGCHLD, (0) x 5, fileno $folder;
my $child = syscall $SYS_clone3, $clone_args, length $clone_args;
die "$cgroup: $!\n" if $child < 0;
if ($child == 0) {
    die_with_parent($launcher);
    exec { $command[0] } @command or die "$command[0]: $!\n";
}
waitpid $child, 0;
my $exit_code = $? & 127 ? 128 + ($? & 127) : $? >> 8;

open my $events, '<', "$cgroup/memory.events";
print STDERR "\n$note\n" if grep /^oom_kill [1-9]/, <$events>;

# Launchers that were killed left their cgroups too. The kernel keeps any that holds a process.
opendir my $all, $sandboxes;
rmdir "$sandboxes/$_" for grep { /^\d+$/ && ($_ == $launcher || !-e "/proc/$_") } readdir $all;
exit $exit_code;
