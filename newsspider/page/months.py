"""Month names, as they stand in dates, in the languages most news is written in."""

_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia ledna tammikuuta"
    " ocak ianuarie января січня",
    "february feb februar février févr fevrier febrero fevereiro fev febbraio februari lutego února"
    " helmikuuta şubat februarie февраля лютого",
    "march mar märz mär mars marzo março maart mrt marts maret marca března maaliskuuta mart martie марта"
    " березня",
    "april apr avril avr abril abr aprile kwietnia dubna huhtikuuta nisan aprilie апреля квітня",
    "may mai mayo maio maggio mag mei maj maja května toukokuuta mayıs мая травня",
    "june jun juni juin junio junho giugno giu czerwca června kesäkuuta haziran iunie июня червня",
    "july jul juli juillet juil julio julho luglio lug lipca července heinäkuuta temmuz iulie июля липня",
    "august aug août aout agosto augustus augusti agustus sierpnia srpna elokuuta ağustos августа серпня",
    "september sep sept septembre septiembre setembro settembre września září syyskuuta eylül septembrie"
    " сентября вересня",
    "october oct oktober okt octobre octubre outubro ottobre ott października října lokakuuta ekim octombrie"
    " октября жовтня",
    "november nov novembre noviembre novembro listopada listopadu marraskuuta kasım noiembrie ноября"
    " листопада",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre desember grudnia prosince"
    " joulukuuta aralık decembrie декабря грудня",
)
MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
