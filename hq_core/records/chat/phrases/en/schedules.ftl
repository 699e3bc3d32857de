schedule-and = { $first } and { $last }
schedule-times = at { $times }
schedule-hours = every { $step ->
        [1] hour
       *[other] { $step } hours
    } from { $first } to { $last }

schedule-every-day = daily
schedule-weekdays = on weekdays
schedule-weekends = at weekends
schedule-each-week = on { $days }
schedule-weekday = { $day ->
        [1] Mondays
        [2] Tuesdays
        [3] Wednesdays
        [4] Thursdays
        [5] Fridays
        [6] Saturdays
       *[7] Sundays
    }
schedule-nth-weekday = on the { $nth ->
        [1] first
        [2] second
        [3] third
        [4] fourth
        [5] fifth
       *[other] last
    } { $day ->
        [1] Monday
        [2] Tuesday
        [3] Wednesday
        [4] Thursday
        [5] Friday
        [6] Saturday
       *[7] Sunday
    } of the month

schedule-date = { $day }{ $day ->
        [1] st
        [2] nd
        [3] rd
        [21] st
        [22] nd
        [23] rd
        [31] st
       *[other] th
    }
schedule-dates = on the { $dates } of the month
schedule-date-range = from the { $first } to the { $last } of the month
schedule-last-day = on the last day of the month
schedule-last-weekday = on the last weekday of the month
schedule-either = { $dates }, and also { $weekdays },
schedule-both = { $dates }, but only { $weekdays },

schedule-months = in { $months }
schedule-month = { $month ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    }

# The patterns of a date, as Unicode's CLDR writes them.
moment-this-year = EEE d MMMM 'at' HH:mm
moment-other-year = d MMMM y 'at' HH:mm
