aq: ako
bkt: bakit
dba: hindi ba
di: hindi
diba: hindi ba
dko: hindi ko
dpat: dapat
hnd: hindi
hndi: hindi
kau: kayo
kc: kasi
khit: kahit
kse: kasi
lng: lang
lodi: idol
nman: naman
nmn: naman
nya: niya
nyo: ninyo
pde: puwede
pnu: paano
pra: para
pwede: puwede
sau: sa iyo
sya: siya
tlga: talaga
wag: huwag
wla: wala
yan: iyan
yun: iyon
yung: iyong
