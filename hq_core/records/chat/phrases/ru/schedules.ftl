schedule-and = { $first } и { $last }
schedule-times = в { $times }
schedule-hours = { $step ->
        [1] каждый час
        [few] каждые { $step } часа
       *[other] каждые { $step } часов
    } с { $first } до { $last }

schedule-every-day = ежедневно
schedule-weekdays = по будням
schedule-weekends = по выходным
schedule-each-week = по { $days }
schedule-weekday = { $day ->
        [1] понедельникам
        [2] вторникам
        [3] средам
        [4] четвергам
        [5] пятницам
        [6] субботам
       *[7] воскресеньям
    }
schedule-nth-weekday = по { $nth ->
        [1] первым
        [2] вторым
        [3] третьим
        [4] четвёртым
        [5] пятым
       *[other] последним
    } { schedule-weekday } месяца

schedule-date = { $day }-го
schedule-dates = { $dates } числа
schedule-date-range = каждый день от { $first } до { $last } числа
schedule-last-day = в последний день месяца
schedule-last-weekday = в последний будний день месяца
schedule-either = { $dates }, а также { $weekdays }
schedule-both = { $dates }, но только { $weekdays },

schedule-months = в { $months }
schedule-month = { $month ->
        [1] январе
        [2] феврале
        [3] марте
        [4] апреле
        [5] мае
        [6] июне
        [7] июле
        [8] августе
        [9] сентябре
        [10] октябре
        [11] ноябре
       *[12] декабре
    }

moment-this-year = d MMMM (EEE), HH:mm
moment-other-year = d MMMM y, HH:mm
