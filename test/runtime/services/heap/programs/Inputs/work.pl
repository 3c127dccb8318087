# Keeps Perl's heap busy with hashes, growing strings, threads and a fork.
use strict;
use warnings;
use threads;
use Digest::SHA qw(sha256_hex);
use Storable qw(dclone);

$| = 1;

sub work {
    my ($seed) = @_;
    my %table = map { ("key$_" => [ ($_ * $seed) x ($_ % 7), 'v' x ($_ % 300) ]) } 1 .. 8000;
    delete $table{"key$_"} for grep { $_ % 3 == 0 } 1 .. 8000;
    my $copy = dclone(\%table);
    my $text = '';
    $text .= "$_=@{$copy->{$_}}\n" for sort keys %$copy;
    $text =~ s/(\d+)=/<$1>/g;
    return sha256_hex($text x 3);
}

print 'main ', work(1), "\n";
print 'thread ', $_->join, "\n" for map { scalar threads->create(\&work, $_) } 1 .. 2;

my $child = open(my $pipe, '-|') // die "fork: $!";
if (!$child) {
    print work(1);
    exit 0;
}
print 'child ', <$pipe>, "\n";
close $pipe or die "the child failed: $?";
