"""Tables in the shapes that election authorities publish. The people and the votes are made up."""

import random

import pytest
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert import ElecbertError, voteshare
from elecbert.election.definition import Election
from elecbert.election.results.result import read_result

PEOPLE = {"Ina Varnell": {}, "Tom Oduya": {}}
PARTIES = {"Harvest": {}, "Anchor": {}}


def read(content, candidates=PEOPLE, election=None, **options):
    contest = Election.load({"date": "2030-11-05", "candidates": candidates} | (election or {}))
    return read_result(contest, write("results.csv", content), **options)


def lines(header, template, values):
    return header + "\n" + "".join(template.format(*one) + "\n" for one in values)


HALVES = [("Ina Varnell", 275), ("Tom Oduya", 200), ("Pia Lunde", 25)]
ISLANDS = ["Aru", "Bali", "Biak", "Buru", "Flores", "Lombok", "Nias", "Seram", "Sumba", "Timor"]

# In each, Varnell has 55 % of the valid votes and Oduya 40 %.
BY_PERSON = {
    "cycles, primaries, districts, a territory and fusion": """\
id,race_id,state_abbrev,state,cycle,stage,candidate_name,ballot_party,ranked_choice_round,votes,alt_result_text
1,1,ME,Maine,2030,general,Ina Varnell,DEM,1,300,
2,1,ME,Maine,2030,general,Tom Oduya,REP,1,100,
3,1,ME,Maine,2030,general,,,1,77,Blank
4,2,M1,Maine CD-1,2030,general,Ina Varnell,DEM,,140,
5,2,M1,Maine CD-1,2030,general,Tom Oduya,REP,,30,
6,3,NY,New York,2030,general,Ina Varnell,DEM,,200,
7,3,NY,NEW YORK,2030,General,Ina Varnell,WFP,,50,
8,3,NY,New York,2030,general,Tom Oduya,REP,,300,
9,3,NY,New York,2030,general,Tom Oduya,REP,,300,
10,3,NY,New York,2030,general,Sharon E. Varnell,W,,50,
11,4,PR,Puerto Rico,2030,general,Ina Varnell,DEM,,900,
12,4,PR,Puerto Rico,2030,general,Tom Oduya,REP,,100,
13,5,NY,New York,2030,primary,Ina Varnell,DEM,,80,
14,6,NY,New York,2026,general,Tom Oduya,REP,,999,
""",
    "surname first, the area's total on every row, and write-ins": """\
year,state,state_po,state_fips,office,candidate,party_detailed,writein,candidatevotes,totalvotes,version
2030,OHIO,OH,39,US PRESIDENT,"VARNELL, INA R. JR",DEMOCRAT,FALSE,290,500,20310113
2030,OHIO,OH,39,US PRESIDENT,"VARNELL, INA R. JR",,TRUE,10,500,20310113
2030,OHIO,OH,39,US PRESIDENT,"ODUYA, THOMAS",REPUBLICAN,FALSE,200,500,20310113
2030,IOWA,IA,19,US PRESIDENT,"VARNELL, INA R. JR",DEMOCRAT,FALSE,250,500,20310113
2030,IOWA,IA,19,US PRESIDENT,"THOMAS, ODUYA",REPUBLICAN,FALSE,200,500,20310113
2030,IOWA,IA,19,US PRESIDENT,,,TRUE,50,500,20310113
""",
    "modes of voting, with and without a total": """\
state,county_name,county_fips,candidate,candidatevotes,mode
OHIO,ADAMS,39001,INA VARNELL,100,ABSENTEE
OHIO,ADAMS,39001,INA VARNELL,150,ELECTION DAY
OHIO,ADAMS,39001,TOM ODUYA,50,ABSENTEE
OHIO,ADAMS,39001,TOM ODUYA,50,ELECTION DAY
OHIO,ADAMS,39001,INA VARNELL,0,TOTAL
IOWA,ADAMS,19003,INA VARNELL,200,TOTAL
IOWA,ADAMS,19003,TOM ODUYA,200,TOTAL
IOWA,ADAMS,19003,INA VARNELL,20,EARLY
IOWA,ADAMS,19003,TOTAL VOTES CAST,400,TOTAL
IOWA,CLAY,19041,INA VARNELL,100,TOTAL VOTES
IOWA,CLAY,19041,TOM ODUYA,100,TOTAL VOTES
IOWA,CLAY,19041,OTHER,50,TOTAL VOTES
""",
    "offices, tickets and precinct totals": """\
county,precinct,office,district,party,candidate,votes,early_voting,election_day
Adams,1,President,,DEM,Ina Varnell / Rex Malo,200,50,150
Adams,1,President,,REP,Tom Oduya and Pia Lunde,100,50,50
Adams,2,President,,DEM,Ina Varnell / Rex Malo,50,25,25
Adams,2,President,,REP,Tom Oduya and Pia Lunde,100,50,50
Adams,Total,President,,DEM,Ina Varnell / Rex Malo,250,75,175
Adams,Total,President,,REP,Tom Oduya and Pia Lunde,200,100,100
Adams,1,U.S. House,3,DEM,Carl Varnell,90,40,50
Adams,1,Registered Voters,,,,900,,
Clay,1,President,,DEM,Ina Varnell,300,100,200
Clay,1,President,,REP,Tom Oduya,200,100,100
Clay,1,President,,,Write-ins,50,0,50
Clay,1,President,,,Over Votes,7,0,7
""",
    "two rounds that the date tells apart": lines(
        "DT_GERACAO;ANO_ELEICAO;NR_TURNO;DT_ELEICAO;SG_UF;CD_MUNICIPIO;NM_MUNICIPIO;NR_CANDIDATO;NM_CANDIDATO;"
        "QT_VOTOS_NOMINAIS;QT_VOTOS_NOMINAIS_VALIDOS",
        "01/02/2031;2030;{0};{1};{2};{3};CIDADE {3};{4};{5};{6};{7}",
        [
            (turn, day, state, city, len(name), name.upper(), 1 + votes // (3 - turn), votes // (3 - turn))
            for turn, day in ((1, "08/10/2030"), (2, "05/11/2030"))
            for state, city in (("BA", 11), ("SP", 12))
            for name, votes in HALVES
        ],
    ),
    "kinds of vote and their total": """\
State Name,PC Name,Candidate Name,Category,Age,Total Electors,EVM Votes,Postal Votes,Total Votes,% of Votes
Goa,North Goa,INA VARNELL,GENERAL,51,2000,500,50,550,55
Goa,North Goa,TOM ODUYA,SC,47,2000,390,10,400,40
Goa,North Goa,NOTA,,,2000,50,0,50,5
Goa,South Goa,PIA LUNDE,GENERAL,60,2100,700,10,710,100
""",
    "blocks of columns": """\
Code du département;Libellé du département;Inscrits;Exprimés;Nom 1;Prénom 1;Voix 1;% Voix/Exp 1;Nom 2;Prénom 2;\
Voix 2;% Voix/Exp 2;Nom 3;Prénom 3;Voix 3;% Voix/Exp 3
01;Ain;900;500;VARNELL;Ina;300;60,0;ODUYA;Tom;170;34,0;VARNELL;Carl;30;6,0
02;Aisne;900;500;ODUYA;Tom;230;46,0;VARNELL;Ina;250;50,0;VARNELL;Carl;20;4,0
""",
    "a column for each candidate": """\
State,Varnell votes,Varnell %,Oduya votes,Oduya %,Lunde votes,Margin,Total votes
Maine,300,60%,170,34%,30,130,500
ME-1,140,60%,100,34%,10,40,250
Ohio,250,50%,230,46%,20,20,500
Total,550,55%,400,40%,50,150,"1,000"
""",
    "a column for each candidate, and no total": "ward,Varnell,Oduya,Lunde\nA,300,170,30\nB,250,230,20\n",
    "one row": "Varnell,Oduya,Lunde\n550,400,50\n",
    "areas and votes under headings in another language": lines(
        "Pulau,Calon,Perolehan", "{},{},{}", [(isle, name, votes * 100) for isle in ISLANDS for name, votes in HALVES]
    ),
    "levels of area": lines(
        "Gebietsart;Gebietsname;Gruppenname;Anzahl;VorpAnzahl",
        "{};{};{};{};7",
        [
            (level, area, name, votes * size)
            for level, area, size in [("Bund", "Alles", 6), ("Land", "Nord", 2), ("Land", "Süd", 4)]
            + [("Kreis", f"Kreis {letter}", 2) for letter in "ABC"]
            for name, votes in [("Wahlberechtigte", 800), ("Ungültige", 9), ("Gültige", 500), *HALVES]
        ],
    ),
    "subtotals that nothing marks": lines(
        "area,candidate,votes",
        "{0},Varnell,{1}\n{0},Oduya,{2}\n{0},Lunde,{3}",
        [("Eastby", 100, 10, 5), ("Westby", 300, 40, 5), ("Upland", 400, 50, 10), ("Isle", 150, 350, 40)],
    ),
    "votes of two years": "Candidate,Votes 2026,Votes 2030,Seats\nVarnell,1,550,3\nOduya,9,400,2\nLunde,1,50,0\n",
    "totals in another language": "Nom,Voix\nInscrits,1900\nVotants,1020\nVierges,20\nExprimés,1000\n"
    "Varnell,550\nOduya,400\nLunde,50\n",
    "ballots for nobody, and no total": "Nome,Votos\nVarnell,550\nOduya,400\nLunde,50\nVOTO NULO,31\n"
    "Votos en blanco,17\nSchede bianche,3\nAbstentions,700\n",
    "an alliance's subtotal": "name,votes\nVarnell,6105\nLunde,333\nLeft,6438\nOduya,4440\nHolt,222\n",
    "a total under any heading, among other numbers": "region,Uprawnieni,Karty,Puste,Oddane,Lunde,Varnell,Oduya\n"
    "A,900,509,9,500,30,300,170\nB,800,504,4,500,20,250,230\n",
    "a column for each candidate and year": "state,varnell_count_2030,oduya_count_2030,lunde_2030,oduya_2026\n"
    "A,550,400,50,900\n",
    "rows longer than the header": "Département;Exprimés;Nom;Prénom;Voix\n"
    "Ain;500;VARNELL;Ina;300;ODUYA;Tom;170;LUNDE;Pia;30\nAisne;500;ODUYA;Tom;230;VARNELL;Ina;250;LUNDE;Pia;20\n",
    "merged headings over votes, shares and seats": """\
State,Varnell/Malo,,,Oduya/Holt,,,Total votes
,Seats,Votes,%,Seats,Votes,%,
Maine,2,300,60%,–,170,34%,500
Ohio,9,250,50%,–,230,46%,500
""",
    "merged headings over kinds of vote": """\
,,Ina Varnell (Dem),,,Tom Oduya (Rep),,,
County,Registered Voters,Election Day,Mail,Total Votes,Election Day,Mail,Total Votes,Total
Adams,900,200,100,300,100,70,170,500
Clay,800,200,50,250,200,30,230,500
""",
}

BY_PARTY = {
    "a party beside each name": """\
ONS ID,Constituency name,County name,Country name,Constituency type,Party name,Candidate first name,\
Candidate surname,Candidate gender,Votes,Share,Change
E1,Eastby,Wold,England,County,Harvest,Ina,Varnell,Female,300,0.6,0.1
E1,Eastby,Wold,England,County,Anchor,Tom,Oduya,Male,200,0.4,-0.1
S1,Inver,,Scotland,Burgh,Harvest Party,Rex,Anchor,Male,250,0.55,0.1
S1,Inver,,Scotland,Burgh,Anchor,Pia,Lunde,Female,200,0.45,0.1
N1,Lough,,Northern Ireland,County,Glen,Una,Holt,Female,50,1,0
""",
    "a column for each party, beside the winner's": """\
ONS ID,Constituency name,Declaration time,First party,Second party,Electorate,Valid votes,Invalid votes,Majority,\
Harvest,Anchor,Glen,All other candidates,Of which other winner
E1,Eastby,05/11/2030 23:10,Harvest,Anchor,900,500,3,130,350,130,,20,0
E2,Westby,06/11/2030 03:10,Anchor,Harvest,900,500,3,70,200,270,30,0,0
""",
    "a party after each name": lines(
        "Province,Electoral District Name/Nom de circonscription,Candidate/Candidat,Votes Obtained/Votes obtenus",
        "Yukon,{0},Ina {0} ** Harvest/Moisson,55\nYukon,{0},Tom {0} Anchor/Ancre,40\nYukon,{0},Pia {0} Glen/Val,5",
        [(isle,) for isle in ISLANDS],
    ),
    "a party's short name beside its lists": "Party name,Party abbreviation,Votes\nHarvest,Harvest,30\n"
    "Harvest and Orchard,Harvest,25\nNew Harvest,New,5\nAnchor,Anchor,40\n",
    "kinds of vote, and informal votes": """\
StateAb,DivisionID,DivisionNm,CandidateID,Surname,GivenNm,BallotPosition,PartyNm,OrdinaryVotes,PostalVotes,TotalVotes,Swing
WA,1,Eastby,11,VARNELL,Ina,1,Harvest,200,50,250,1.5
WA,1,Eastby,12,ODUYA,Tom,2,Anchor,100,100,200,-2
WA,1,Eastby,999,Informal,Informal,999,Informal,30,3,33,0
VIC,2,Westby,13,HOLT,Una,1,Harvest,100,50,150,0
VIC,2,Westby,14,MALO,Rex,2,Harvest,100,50,150,0
VIC,2,Westby,15,LUNDE,Pia,3,Anchor,150,50,200,0
VIC,2,Westby,16,IMRE,Edda,4,Independent,45,5,50,0
""",
}


@pytest.mark.parametrize("shape", [*BY_PERSON, *BY_PARTY])
def test_tables_as_publishers_write_them(shape):
    result = read(BY_PERSON[shape]) if shape in BY_PERSON else read(BY_PARTY[shape], PARTIES)
    assert result.national == pytest.approx([55, 40])


def test_one_line_says_what_was_read_and_chosen(capsys):
    result = read(next(iter(BY_PERSON.values())))
    (line,) = capsys.readouterr().err.splitlines()
    assert all(part in line for part in ("'candidate_name'", "cycle=2030", "stage=general", "'Puerto Rico'", "55.00%"))
    assert {name: list(shares) for name, shares in result.regions.items()} == {
        "Maine": [75, 25],
        "New York": pytest.approx([250 / 6, 50]),
    }


def test_the_regions_are_the_level_that_the_election_file_lists():
    assert list(read(BY_PERSON["levels of area"]).regions) == ["Nord", "Süd"]
    districts = ["Kreis A", "Kreis B", "Kreis C"]
    assert list(read(BY_PERSON["levels of area"], election={"regions": districts}).regions) == districts


@pytest.mark.parametrize("column", ["ballot", "Wahlgang", "x"])
def test_any_column_that_separates_a_candidates_rows_is_refused_until_chosen(column):
    content = lines(
        f"race_id,state,{column},candidate,votes",
        "{},{},{},{},{}",
        [
            (f"{state}{turn}", state, turn, name, votes if turn == 2 else 9)
            for state in ISLANDS
            for turn in (1, 2)
            for name, votes in HALVES
        ],
    )
    with pytest.raises(ElecbertError, match=f"more than one {column}: '1', '2'.*results_where='{column}=2'"):
        read(content)
    assert read(content, where={column.upper(): 2}).national == pytest.approx([55, 40])


@pytest.mark.parametrize(
    ("content", "candidates", "message"),
    [
        ("candidate,votes\nIna Varnell,4\nOduya,5\nCarl Varnell,1\n", ["Varnell", "Oduya"], "more than one person"),
        (
            "Given name,Surname,ward,votes\nIna,Varnell,A,4\nTom,Oduya,A,5\nCarl,Varnell,B,1\nTom,Oduya,B,1\n",
            ["Varnell", "Oduya"],
            "'Carl Varnell'",
        ),
        ("candidate,votes\nCarl Varnell,4\nOduya,5\n", PEOPLE, "only for 'Carl Varnell'"),
        (
            "candidate,party,votes\nIna Varnell,A,4\nOduya,B,5\nIna Varnell Jr.,C,1\n",
            PEOPLE,
            "'candidate!=Ina Varnell Jr.'",
        ),
        ("ward,party,votes\nA,Harvest,4\nA,Anchor,5\nB,New Harvest,1\nB,Anchor,1\n", PARTIES, "more than one party"),
        (
            "office,district,party,votes\nSenate,,Harvest,4\nSenate,,Anchor,5\nHouse,1,Harvest,1\nHouse,1,Anchor,1\n",
            PARTIES,
            "more than one office",
        ),
        (
            "stage,candidate,votes\nprimary,Varnell,40\nprimary,Oduya,50\ngeneral,Varnell,90\ngeneral,Oduya,1\n",
            PEOPLE,
            "more than one stage",
        ),
        ("election_date,candidate,votes\n2026-11-03,Varnell,4\n2026-11-03,Oduya,5\n", PEOPLE, "no rows for 2030-11-05"),
        (
            "k,name,party,votes\n1,Ina,Harvest,4\n1,Tom,Anchor,5\n2,,Harvest,3\n2,,Anchor,1\n",
            PARTIES,
            "more than one k",
        ),
        (
            "at,candidate,votes\n2030-11-05,Varnell,4\n2030-11-05,Oduya,5\n2030-11-06,Varnell,9\n2030-11-06,Oduya,6\n",
            PEOPLE,
            "more than one at",
        ),
        ("candidate,Votes,%,Votes,%\nVarnell,4,40,7,70\nOduya,5,50,3,30\n", PEOPLE, "'Votes', 'Votes_2'"),
        ("candidate,Votes,Runoff votes\nVarnell,4,7\nOduya,5,3\n", PEOPLE, "results_votes_column"),
        ("party,Total\nHarvest,411\nAnchor,121\n", PARTIES, "results_votes_column"),
        ("county,Varnell,Oduya,income\nA,300,170,2700\nB,250,230,1020\n", PEOPLE, "whether 'income'"),
        ("ward,Varnell,Oduya,Total\nA,,170,470\nB,250,230,480\n", PEOPLE, "'A' has no number for 'Varnell'"),
        ("ward,Varnell,Oduya\nA,#REF!,170\nB,250,230\n", PEOPLE, "'#REF!' is not a number"),
        ("candidate,votes\nVarnell,4\nOduya,5\nVarnell,3\n", PEOPLE, "2 rows for 'Ina Varnell'"),
        ("candidate,First votes,Second votes\nVarnell,4,7\nOduya,5,3\n", PEOPLE, "results_votes_column"),
        (
            "Pulau,candidate,votes\nAru,Varnell,4\nAru,Oduya,5\nBali,Varnell,3\nBali,Oduya,1\n",
            PEOPLE,
            "results_region_column",
        ),
    ],
)
def test_what_the_election_file_does_not_settle_is_refused(content, candidates, message):
    with pytest.raises(ElecbertError, match=message):
        read(content, {name: {} for name in candidates})


TWO_BALLOTS = """\
Endergebnis;
Nr;Gebiet;Gültige Stimmen;;;;Harvest;;;;Anchor;;;;
;;Erststimmen;;Zweitstimmen;;Erststimmen;;Zweitstimmen;;Erststimmen;;Zweitstimmen;;
;;Jetzt;Vorperiode;Jetzt;Vorperiode;Jetzt;Vorperiode;Jetzt;Vorperiode;Jetzt;Vorperiode;Jetzt;Vorperiode;
1;Nord;490;480;500;470;100;90;300;80;310;70;170;60;
2;Süd;491;481;500;471;101;91;250;81;311;71;230;61;
"""
TWO_ROUNDS = (
    "Party,First round,,Second round,\n,Votes,%,Votes,%\nHarvest,30,30,550,55\nAnchor,70,70,400,40\nGlen,0,0,50,5\n"
)


@pytest.mark.parametrize(("content", "heading"), [(TWO_BALLOTS, "Zweitstimmen Jetzt"), (TWO_ROUNDS, "Second round")])
def test_contests_under_merged_headings_are_refused_until_chosen(content, heading):
    with pytest.raises(ElecbertError, match=f"results_where='heading={heading}'"):
        read(content, PARTIES)
    assert read(content, PARTIES, where={"heading": heading}).national == pytest.approx([55, 40])


def test_a_column_for_each_candidates_party():
    candidates = {"Ina Varnell": {"party": "Democratic"}, "Tom Oduya": {"party": "Republican"}}
    content = "county,votes_gop,votes_dem,total_votes,per_gop,per_dem\nA,170,300,500,0.34,0.6\nB,230,250,500,0.46,0.5\n"
    assert read(content, candidates).national == pytest.approx([55, 40])


def test_some_regions_are_not_the_nation():
    content = "state,candidate,votes\nOhio,Varnell,1\nOhio,Oduya,3\nIowa,Varnell,2\nIowa,Oduya,2\n"
    election = {"regions": ["Ohio", "Iowa", "Utah"]}
    with pytest.raises(ElecbertError, match="lacks 'Utah'"):
        read(content, election=election)
    result = read(content, election=election | {"results": {"Varnell": "55%", "Oduya": "40%"}})
    assert [*result.national, *result.regions["Ohio"]] == pytest.approx([55, 40, 25, 75])


def test_an_exact_party_is_not_those_that_share_its_word():
    content = "party,votes\nHarvest,55\nNew Harvest,5\nAnchor,40\n"
    assert read(content, PARTIES | {"Harvest": {"exact": True}}).national == pytest.approx([55, 40])


def test_a_write_in_with_a_candidates_surname_is_someone_else():
    content = "candidate,votes\nCarl Varnell,5\nIna Varnell,55000\nOduya,40000\nLunde,4995\n"
    assert read(content, {"Varnell": {}, "Oduya": {}}).national == pytest.approx([55, 40], abs=1e-9)


def test_aliases_say_which_lists_are_one_party():
    content = "party,votes\nHarvest,30\nHarvest and Orchard,25\nNew Harvest,5\nAnchor,40\n"
    assert read(content, PARTIES | {"Harvest": ["Harvest", "Harvest and Orchard"]}).national == pytest.approx([55, 40])


def test_a_county_is_not_the_state_of_its_name():
    content = lines(
        "county,candidate,votes", "{0},Varnell,{1}\n{0},Oduya,3", [("Delaware", 1), ("Erie", 5), ("York", 9)]
    )
    assert list(read(content, election={"country": "US"}).regions) == ["Delaware County", "Erie", "York"]


@pytest.mark.parametrize("area", ["Papua Barat", "All Saints"])
def test_an_area_is_no_district_or_total_for_its_name_alone(area):
    content = f"state,candidate,votes\nPapua,Varnell,50\nPapua,Oduya,10\n{area},Varnell,10\n{area},Oduya,30\n"
    assert read(content).national == pytest.approx([60, 40])


def test_the_flags_choose_rows_and_columns(cli):
    write("e.yaml", "date: 2030-11-05\ncandidates: {Varnell: [varnell], Oduya: [oduya]}\n")
    write("counts.csv", "candidate,positive,negative\nVarnell,5,3\nOduya,4,4\n")
    rows = [
        (island, turn, name, votes * turn, 1) for island in ISLANDS[:2] for turn in (1, 2) for name, votes in HALVES
    ]
    write("r.csv", lines("p,t,n,a,b", "{},{},{},{},{}", rows))
    command = ["voteshare", "counts.csv", "--election", "e.yaml", "--json"]
    for table in ("--results", "--prior"):
        command += [table, "r.csv", f"{table}-where", "t=2", f"{table}-votes-column", "a"]
        command += [f"{table}-region-column", "p", f"{table}-candidate-column", "n"]
    found = cli(*command).json()
    assert found["result_as_cast"] == pytest.approx({"Varnell": 55, "Oduya": 40})
    assert found["forecast"]["prior"] == pytest.approx(found["result"])
    assert "'t' has '1', '2'" in cli(*command, "--results-where", "t!=2").err
    plan = "Here: {posts: counts.csv, election: e.yaml, results: r.csv, results_where: {t: 2}, "
    plan += "results_votes_column: a, results_region_column: p}"
    assert (
        cli("backtest", write("plan.yaml", plan), "--json").json()["trials"][0]["scored"]["result"] == found["result"]
    )
    assert "needs a table" in cli(*command[:4], "--results-where", "t=2").err


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(), st.booleans(), st.booleans())
def test_totals_and_the_order_of_rows_change_nothing(seed, has_state_totals, has_nation):
    draw, names = random.Random(seed), list(PEOPLE)
    votes = {(state, county, name): draw.randint(1, 10**5) for state in "XYZ" for county in "abcd" for name in names}

    def total(name, states="XYZ"):
        return sum(count for (state, _, who), count in votes.items() if who == name and state in states)

    rows = [(*key, count) for key, count in votes.items()]
    rows += [(state, "Total", name, total(name, state)) for state in "XYZ" for name in names] * has_state_totals
    rows += [("All", "", name, total(name)) for name in names] * has_nation
    draw.shuffle(rows)
    table = [dict(zip(("state", "county", "candidate", "votes"), row, strict=True)) for row in rows]
    result = read_result(Election.load({"date": "2030-11-05", "candidates": PEOPLE}), table)
    assert result.national[0] == pytest.approx(100 * total(names[0]) / sum(votes.values()))
    assert result.regions["X"][0] == pytest.approx(100 * total(names[0], "X") / sum(total(one, "X") for one in names))


def test_where_chooses_among_counts_too():
    counts = write("counts.csv", "lang,candidate,pos,neg\nen,Varnell,3,0\nen,Oduya,1,0\nfr,Oduya,9,0\n")
    assert voteshare(counts, {"date": "2030-11-05", "candidates": PEOPLE}, where="lang=en").shares["Ina Varnell"] == 75
