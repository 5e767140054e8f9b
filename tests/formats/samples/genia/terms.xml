<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE set SYSTEM "gpml.dtd">
<set>
<article>
<articleinfo><bibliomisc>SAMPLE:1</bibliomisc></articleinfo>
<title>
<sentence>Silencing the <cons sem="G#DNA_domain_or_region"><cons sem="G#protein_molecule">IL-7</cons> promoter</cons> slows <cons sem="G#other_name">growth</cons>.</sentence>
</title>
<abstract>
<sentence>We  grew <cons sem="(AND G#cell_type G#cell_type)"><cons>B</cons> and <cons>T</cons> <cons>cells</cons></cons> &amp; <cons sem="G#cell_line"><w c="NN"><cons sem="G#protein_molecule">Pax5</cons>-null</w> <w c="NNS">clones</w></cons>.</sentence>
</abstract>
</article>
</set>
