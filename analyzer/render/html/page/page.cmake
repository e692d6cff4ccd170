# Adds the HTML report to the analyser.
set(page_styles theme.css tables.css charts.css phone.css print.css)
set(page_scripts address.js data.js dom.js names.js format.js variants.js axis.js grid.js places.js
  views.js runs.js answer.js difference.js
  heat.js code.js details.js functions.js stretch.js timeline.js flame.js scaling.js
  labels.js roofline.js tuning.js messages.js paper.js main.js)

string(REPLACE ";" "," styles "${page_styles}")
string(REPLACE ";" "," scripts "${page_scripts}")
set(page_files embed.cmake page.html ${page_styles} ${page_scripts})
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_custom_command(OUTPUT html_template.c DEPENDS ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=html_template.c -DSTYLES=${styles} -DSCRIPTS=${scripts}
    -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
target_sources(analyzer PRIVATE html_template.c)
