# Indexes a text. The main thread queues paragraphs, two workers find the words
# and phrases in them, and the main thread merges what they return.
use strict;
use warnings;
use threads;
use Thread::Queue;

my $queue = Thread::Queue->new;

sub work {
    my (%places, %phrases);
    while (defined(my $batch = $queue->dequeue)) {
        for (split /\n/, $batch) {
            my ($number, $paragraph) = split /:/, $_, 2;
            for my $sentence (split /\.\s*/, $paragraph) {
                my @words = map {lc} $sentence =~ /\w+/g;
                $places{$_} .= "$number " for @words;
                $phrases{"@words[$_ - 1, $_]"}++ for 1 .. $#words;
            }
        }
    }
    return \%places, \%phrases;
}

my @workers = map { threads->create({ list => 1 }, \&work) } 1 .. 2;
my $batch   = '';
while (my $paragraph = <>) {
    $batch .= "$.:$paragraph";
    next if $. % 20 and not eof;
    $queue->enqueue($batch);
    $batch = '';
}
$queue->end;

my (%places, %phrases);
for my $worker (@workers) {
    my ($found, $counted) = $worker->join;
    push @{ $places{$_} }, split ' ', $found->{$_} for keys %$found;
    $phrases{$_} += $counted->{$_} for keys %$counted;
}
print "$_: @{[ sort { $a <=> $b } @{ $places{$_} } ]}\n" for sort keys %places;
print "$_: $phrases{$_}\n" for sort grep { $phrases{$_} > 2 } keys %phrases;
