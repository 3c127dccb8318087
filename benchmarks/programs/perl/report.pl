# Reports on a web server's access log: visits, popular pages and errors.
use strict;
use warnings;

my (%visits, %pages, %errors);
while (my $line = <>) {
    my %hit;
    @hit{qw(address user time method url status bytes agent)} =
        $line =~ /^(\S+) (\S+) \[(.*?)\] "(\w+) (\S+) [^"]*" (\d+) (\d+) "(.*)"$/
        or die "malformed line $.\n";
    my ($path, $query) = split /\?/, $hit{url}, 2;
    $hit{query} = { map { split /=/ } split /&/, $query // '' };
    my (undef, $section) = split m{[/.]}, $path;
    $pages{$section}{hits}++;
    $pages{$section}{bytes} += $hit{bytes};
    $pages{$section}{agents}{ $hit{agent} =~ s{/.*}{}r }++;
    push @{ $errors{ $hit{status} } }, $path if $hit{status} >= 400;
    push @{ $visits{ $hit{address} =~ s/\.\d+$//r } }, \%hit;
}

for my $name (sort { $pages{$b}{hits} <=> $pages{$a}{hits} or $a cmp $b } keys %pages) {
    my $page = $pages{$name};
    printf "%-16s %6d %10d %s\n", ucfirst $name, @$page{qw(hits bytes)},
        join ', ', map {"$_=$page->{agents}{$_}"} sort keys %{ $page->{agents} };
}
for my $network (sort keys %visits) {
    my @hits  = @{ $visits{$network} };
    my %users = map { $_->{user} => 1 } grep { $_->{user} ne '-' } @hits;
    my @items = sort { $a <=> $b } map { $_->{query}{id} // () } @hits;
    print "$network $hits[0]{time} $hits[-1]{time} @items @{[ sort keys %users ]}\n";
}
print "$_: ", join(' ', sort @{ $errors{$_} }), "\n" for sort keys %errors;
