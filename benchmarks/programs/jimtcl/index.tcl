# Indexes a text: procedures, strings, lists and dictionaries, as scripts use them.

proc stem {word} {
    set word [string tolower [string trimright $word .]]
    foreach ending {ur en} {
        if {[string match ??*$ending $word]} {
            return [string range $word 0 end-2]
        }
    }
    return $word
}

proc record {indexName word line} {
    upvar $indexName index
    if {![info exists index($word)] || [lindex $index($word) end] != $line} {
        lappend index($word) $line
    }
}

proc by_count {a b} {
    expr {[lindex $b 1] - [lindex $a 1]}
}

proc main {path} {
    set file [open $path]
    for {set line 1} {[$file gets text] >= 0} {incr line} {
        foreach word [split $text] {
            record index [stem $word] $line
        }
    }
    foreach word [lsort [dict keys $index]] {
        lappend entries [list $word [llength $index($word)]]
    }
    foreach entry [lsort -command by_count $entries] {
        lassign $entry word count
        puts [format "%-14s %4d %s" $word $count [join [lrange $index($word) 0 4] ,]]
    }
}

main [lindex $argv 0]
