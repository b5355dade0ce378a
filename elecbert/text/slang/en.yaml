2day: today
2nite: tonight
abt: about
af: very
b4: before
bc: because
bcz: because
btw: by the way
cant: cannot
cuz: because
dems: democrats
didnt: did not
doesnt: does not
dont: do not
fyi: for your information
gonna: going to
gotta: got to
govt: government
gr8: great
idc: i do not care
idk: i do not know
im: i am
imho: in my opinion
imo: in my opinion
isnt: is not
lmao: laughing
lol: laughing
nvm: never mind
omg: oh my god
pls: please
plz: please
potus: president
ppl: people
prez: president
rn: right now
smh: shaking my head
tbh: to be honest
tho: though
thx: thanks
u: you
ur: your
w/o: without
wanna: want to
wont: will not
wtf: what the fuck
